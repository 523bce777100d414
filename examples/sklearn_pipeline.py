"""Who writes, as features of a scikit-learn pipeline."""

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from kakite import Enricher

enricher = Enricher(prior="fixed")


def gender_features(texts):
    estimates = [record["kakite"]["gender"] for record in enricher.enrich_many(texts)]
    return [estimate["p"] or estimate["prior"] for estimate in estimates]


model = make_pipeline(FunctionTransformer(gender_features), DictVectorizer(), Ridge())
model.fit(["妻と出張の帰りに寄った。", "夫と娘と行きました♪", None], [3, 5, 4])
print(model.predict(["お風呂が気持ちよかったです。"]))
