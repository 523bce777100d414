"""A corpus and some models as the files that `evaluate` reads."""

import json

from kakite.evaluation.job import evaluate_models
from kakite.evaluation.settings import EvaluateSettings
from kakite.model import bundle


def records(corpus):
    for row, text in enumerate(corpus.texts):
        known = (each for each in corpus.labels if each.known[row])
        yield {"text": text} | {each.name: each.classes[each.values[row]] for each in known}


def saved(folder, corpus, *models):
    (texts := folder / "texts.jsonl").write_text("\n".join(map(json.dumps, records(corpus))))
    paths = [folder / f"{place}.kakite" for place in range(len(models))]
    for path, model in zip(paths, models, strict=True):
        path.write_bytes(bundle.dump(model))
    return str(texts), list(map(str, paths))


def evaluated(folder, corpus, *models, **settings):
    texts, paths = saved(folder, corpus, *models)
    return evaluate_models(EvaluateSettings(files=texts, model=paths, **settings), None, print)
