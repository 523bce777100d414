// Everything that the page says, in English and Japanese. It is for a reader who runs a hotel:
// it uses no term of statistics or of Kafka, and names no command.

const WORDS = {
  tagline: ["Who writes your reviews, and what they say", "クチコミでわかる、お客様の層と声"],

  // The state of the figures.
  connecting: ["Connecting…", "接続しています…"],
  live: ["Live", "最新"],
  reading: ["Still reading…", "読み込み中…"],
  words: ["Still reading the words…", "言葉を集計中…"],
  stalled: ["Updates have stopped", "更新が止まっています"],
  offline: ["Not connected", "接続できません"],
  ended: ["All read. No more will come", "読み込み完了（以後の更新はありません）"],
  readingNote: [
    "Reviews are still being read, so these figures cover only some of them.",
    "クチコミを読み込んでいます。表示しているのは途中までの集計です。",
  ],
  wordsNote: [
    "The shares and ratings are complete. The words still cover only some of the reviews.",
    "割合と評価の集計は終わりました。言葉は、まだ途中までの集計です。",
  ],
  stalledNote: [
    "New reviews cannot be fetched, so these figures may be out of date. If this goes on, tell the person who set up this page.",
    "新しいクチコミを取得できないため、数字が古いおそれがあります。続くようなら、この画面の担当者にお知らせください。",
  ],
  offlineNote: [
    "The page gets no answer, so what it shows may be out of date. It keeps trying.",
    "応答がないため、表示が古いおそれがあります。自動で接続し直します。",
  ],

  // Notices.
  waiting: ["Waiting for reviews.", "クチコミが届くのを待っています。"],
  nothingRead: [
    "Nothing that has come so far could be read as an analysed review. Ask the person who set up this page to check its input.",
    "届いたデータを、分析済みのクチコミとして読み取れません。この画面の担当者に、入力データの確認を依頼してください。",
  ],
  emptySpan: ["There are no reviews between these dates.", "この期間のクチコミはありません。"],
  filteredOut: [
    "No review so far meets the conditions that this page was set up with.",
    "この画面に設定された条件に合うクチコミは、まだありません。",
  ],
  unknownAudience: [
    "The link names an audience that is not available here, so it was left out.",
    "リンクで指定された客層は選べないため、指定を外して表示しています。",
  ],
  unknownSegment: [
    "What you picked has too few Japanese reviews between these dates, or none, so all reviews are shown.",
    "選んだ対象は、この期間に日本語のクチコミがないか、ごく少数です。代わりに全体を表示しています。",
  ],
  unlike: ["Do not rely on the ages. ", "年代別の数字は、参考程度にご覧ください。"],
  unlikeNote: [
    "{0} of these reviews are written differently from the surveys that the estimates are based on. The share of each age may be far off, and that of women and men a little. ",
    "クチコミの{0}は、推定のもとになったアンケートと書き方が違います。年代別の割合は大きく、男女の割合も多少ずれているおそれがあります。",
  ],
  unchecked: ["Take the ages as provisional. ", "年代別の数字は、まだ暫定です。"],
  uncheckedNote: [
    "It is not yet known whether these reviews are written like the surveys that the estimates are based on. If they are not, the share of each age may be far off. ",
    "クチコミの書き方が、推定のもとになったアンケートと似ているかどうか、まだ確かめられていません。似ていなければ、年代別の割合は大きくずれるおそれがあります。",
  ],
  ask: [
    "To put this right, ask the person who set up this page to add the real gender and age of about {0} reviewers, from bookings or a questionnaire.",
    "精度を上げるには、予約情報やアンケートから約{0}人分の実際の性別と年代を取り込むよう、この画面の担当者に依頼してください。",
  ],
  unseen: [
    "No review so far has “{0}”. Ask the person who set up this page to check that name.",
    "「{0}」の項目があるクチコミがまだありません。この画面の担当者に項目名の確認を依頼してください。",
  ],
  misspelt: [
    "No review so far has “{0}”. Ask the person who set up this page whether it should be “{1}”.",
    "「{0}」の項目があるクチコミがまだありません。「{1}」の誤りではないか、この画面の担当者に確認してください。",
  ],
  problems: [
    "Reviews, dates or ratings that could not be read, and are left out: {0}. The person who set up this page can see why.",
    "読み取れず、集計に入っていないクチコミ・日付・評価が{0}件あります。原因は、この画面の担当者が確認できます。",
  ],

  // Names.
  gender: ["Gender", "性別"],
  age: ["Age", "年代"],
  female: ["Women", "女性"],
  male: ["Men", "男性"],
  everyone: ["Everyone", "全客層"],
  theRest: ["everyone else", "ほかのお客様"],
  decade: ["{0}s", "{0}代"],
  teens: ["teens", "10代"],
  decades: ["{0}–{2}", "{0}〜{1}代"],
  andOver: ["{0}+", "{0}代以上"],
  andUnder: ["under {1}", "{0}代以下"],
  both: ["{0}, {1}", "{1}の{0}"],
  or: [" or ", "・"],
  allSegments: ["All", "すべて"],
  none: ["(not given)", "（記入なし）"],
  folded: ["(others with few Japanese reviews: {0})", "（日本語のクチコミが少ない{0}件の合計）"],
  overflow: ["(all further ones)", "（その他）"],
  day: ["Day", "日"],
  week: ["Week", "週"],
  month: ["Month", "月"],
  quarter: ["Quarter", "四半期"],
  year: ["Year", "年"],
  yearName: ["{0}", "{0}年"],
  quarterName: ["{0} Q{3}", "{0}年{1}〜{2}月"],
  weekName: ["Week of {0}", "{0}の週"],
  span: ["{0}–{1}", "{0}〜{1}"],

  // Controls.
  audience: ["Audience", "客層"],
  versus: ["Compared with", "比べる相手"],
  anotherAudience: ["another audience", "客層を選ぶ"],
  where: ["Reviews of", "対象"],
  when: ["Period", "期間"],
  any: ["{0}: any", "{0}を問わない"],
  youngest: ["Youngest age", "年代の下限"],
  oldest: ["Oldest age", "年代の上限"],
  to: ["to", "〜"],
  groupBy: ["Group by", "分け方"],
  since: ["First day", "開始日"],
  until: ["Last day", "終了日"],
  allDates: ["All dates", "全期間"],
  lastMonths: ["Last {0} months", "直近{0}か月"],
  download: ["Download for Excel (CSV)", "Excel用に保存（CSV）"],
  downloadFailed: ["That failed. Try again", "保存できませんでした。もう一度"],

  // Figures.
  ofSegment: ["{0} · {1}", "{0}（{1}）"],
  reviews: ["{0} reviews", "クチコミ{0}件"],
  basis: ["Based on {0} reviews", "クチコミ全{0}件から推定"],
  reviewsHead: ["All reviews", "クチコミ総数"],
  declared: [", {0} by writers who said who they are", "（うち本人の申告あり{0}件）"],
  share: ["Share", "割合"],
  shareTitle: ["Share of the reviews", "クチコミに占める割合"],
  mean: ["Average {0}", "{0}の平均"],
  above: ["clearly higher", "はっきり高い"],
  below: ["clearly lower", "はっきり低い"],
  than_above: ["Higher than {0}", "{0}より高めです"],
  than_below: ["Lower than {0}", "{0}より低めです"],
  than_same: ["No clear difference from {0}", "{0}との差は、誤差の範囲です"],
  theWhole: ["their figure overall ({0})", "{1}全体での値（{0}）"],
  usual: ["usual", "ふだん"],
  lately_above: ["{0}: {1}, higher than usual", "{0}は{1}で、ふだんより高めです"],
  lately_below: ["{0}: {1}, lower than usual", "{0}は{1}で、ふだんより低めです"],
  lately_same: ["{0}: {1}, no clear change", "{0}は{1}で、目立った変化はありません"],
  spanNote: [
    "Gender and age are estimated from the wording. The small figures give the span that holds the true value about nine times in ten.",
    "性別と年代は文章からの推定です。小さい数字は誤差の幅で、実際の値はおよそ10回に9回この中に入ります。",
  ],
  narrower: [
    " A real difference can hide within it. The real gender and age of some reviewers would narrow it.",
    "誤差の幅より小さい差は見分けられません。一部のお客様の実際の性別と年代を取り込むと、幅が狭くなります。",
  ],
  few: ["Few reviews", "件数が少なく参考値"],
  fewNote: [
    "There are few reviews here, so these figures mostly repeat the overall ones. Try a longer period.",
    "件数が少ないため、全体に近い値が出やすく、参考程度の数字です。期間を広げてみてください。",
  ],
  none_few: [
    "Not shown, to protect people: fewer than {0}",
    "{0}人未満のため、個人が特定されないよう非表示",
  ],
  none_not_japanese: [
    "Too few of these reviews are in Japanese to estimate from",
    "日本語のクチコミが足りないため、推定できません",
  ],
  none_no_text: [
    "Too few of these reviews have a text to estimate from",
    "本文のあるクチコミが足りないため、推定できません",
  ],

  // Voices.
  voices: ["{0}: what they say", "{0}の声"],
  says: ["What they mention more", "よく話題にすること"],
  complains: ["When they rate low", "評価が低いときの話題"],
  rising: ["Rising lately", "最近増えた話題"],
  lowBefore: ["{0} up to ", "{0} "],
  lowAfter: ["", "以下"],
  style: ["Their way of writing: ", "よく使う言い回し："],
  fewWriters: [
    "Too few people wrote to show their words. Try a longer period or a wider audience.",
    "書いた人が少ないため、表示できません。期間や客層を広げてみてください。",
  ],
  fewComplaints: [
    "Too few people rated this low to show their words. Try a higher limit or a longer period.",
    "低い評価をつけた人が少ないため、表示できません。点数の上限や期間を広げてみてください。",
  ],
  noTerms: ["No word stands out.", "目立つ言葉はありません。"],
  onlyHints: [
    "None of these differences is clear: take them as hints.",
    "どれも差がはっきりしないため、参考程度にご覧ください。",
  ],
  noRival: [
    "To see what sets an audience apart, pick one that differs from those it is compared with.",
    "客層ごとの話題の違いを見るには、比べる相手とは別の客層を選んでください。",
  ],
  noVoices: ["Words are not shown for this group.", "この対象については、言葉を表示しません。"],
  voicesNote: [
    "The figures are the share of reviews that use the word, and ▲ marks a clear difference. Words that fewer than five people used are never shown. ",
    "数字はその言葉を含むクチコミの割合で、▲は差がはっきりしているものです。5人未満しか使っていない言葉は表示しません。",
  ],
  voicesEstimated: [
    "Since the audience is itself estimated from wording, words that are typical of it elsewhere tend to come up.",
    "客層も文章から推定しているため、その客層が一般によく使う言葉が上位に出やすくなります。",
  ],
  forgotten: [
    "Words come from the latest reviews only: the earliest {0} are left out.",
    "言葉は新しいクチコミから集計しており、古い{0}件は含みません。",
  ],

  // Change over time.
  overTime: ["{0}: {1} over time", "{0}：{1}の推移"],
  interval: ["Likely span", "誤差の幅"],
  usualLine: ["Usual level", "ふだんの水準"],
  unusual: ["Clearly above or below usual", "ふだんとはっきり違う時期"],
  priorChanged: ["Estimates retuned", "推定の基準を更新"],
  domainChanged: ["The style of writing changed", "文章の傾向が変化"],
  coarser: ["Show by {0} instead", "{0}ごとに見る"],
  noPeriods: [
    "No single {0} has the {1} people that it takes to show a figure.",
    "{0}ごとに分けると、どの期間も{1}人未満になるため表示できません。",
  ],
  hiddenPeriods: [
    "Periods left out for having fewer than {1} people to estimate from: {0}.",
    "推定に使えるクチコミが{1}人分に満たないため、表示していない期間が{0}件あります。",
  ],
  undated: [
    "Reviews with no date, which count only in the totals: {0}.",
    "日付のないクチコミ{0}件は、合計にのみ含まれます。",
  ],
  noTime: [
    "None of these {0} reviews has a date. To see change, ask the person who set up this page to add the dates.",
    "{0}件のクチコミに日付がないため、推移を表示できません。この画面の担当者に、日付の取り込みを依頼してください。",
  ],
  earlier: [
    "Only the latest periods fit. Choose earlier dates or longer periods to see the rest.",
    "表示しているのは新しい期間だけです。それ以前は、期間か区切りを変えるとご覧になれます。",
  ],
  horizon: [
    "Reviews up to {0} count only in the totals of all dates.",
    "{0}までのクチコミは、全期間の合計にのみ含まれます。",
  ],
  showFigures: ["Show the figures as a table", "数字を表で見る"],
  hideFigures: ["Hide the table", "表を閉じる"],

  // Segments, and everyone.
  bySegment: ["{0}: by {1}", "{0}：{1}別"],
  search: ["Search: {0}", "{0}を検索"],
  noMatch: ["Nothing matches.", "見つかりません。"],
  showAll: ["Show all {0}", "{0}件すべてを表示"],
  less: ["Show fewer", "表示を減らす"],
  segmentsNote: [
    "The upright line is the overall share, and ▲▼ mark a clear difference from the overall figure. Those with few reviews come last. Pick a name to see it alone.",
    "縦線は全体の割合、▲▼は全体との差がはっきりしているものです。件数が少ないものは後ろに並びます。名前を押すと、その対象に絞り込めます。",
  ],
  mixes: ["Everyone who wrote", "書いた人の内訳"],
  mixesOf: ["Everyone who wrote: {0}", "書いた人の内訳（{0}）"],
  meanAge: ["average {0} ({1}–{2})", "平均{0}歳（{1}〜{2}歳）"],
  untold: ["Reviews that do not tell who wrote them", "一件だけでは書き手がわからないクチコミ"],
  untoldNote: [
    "Most single reviews do not tell. A Japanese text still counts toward the figures above, as far as its clues go.",
    "一件だけでは判断できないのが普通です。日本語の文章なら、手がかりの強さに応じて上の集計に使われています。",
  ],
  low_confidence: ["Not sure enough", "決め手に欠ける"],
  too_little_evidence: ["Too few clues", "手がかりが少ない"],
  not_japanese: ["Not Japanese", "日本語ではない"],
  no_text: ["No text", "本文がない"],

  // The download.
  between: ["{0} to {1}", "{0}〜{1}"],
  csvPart: ["Part", "区分"],
  csvItem: ["Figure", "項目"],
  csvValue: ["Value", "値"],
  csvLow: ["Likely from", "誤差の幅（下）"],
  csvHigh: ["Likely to", "誤差の幅（上）"],
  csvRemark: ["Remark", "備考"],
  csvTotal: ["Summary", "まとめ"],
  csvTime: ["Over time", "推移"],
  csvSegments: ["Side by side", "対象別"],
  csvShare: ["Share (%)", "割合（%）"],
  csvTerm: ["Reviews with “{0}” (%)", "「{0}」を含む割合（%）"],

  // A pasted text.
  explain: ["See how a text is read", "文章がどう読まれるかを試す"],
  paste: ["Paste a Japanese review", "日本語のクチコミを貼り付けてください"],
  explainNote: [
    "The text is not stored. One text says little about its writer: do not use it to judge a person.",
    "文章は保存されません。一つの文章から書き手についてわかることはわずかです。個人についての判断には使わないでください。",
  ],
  retrying: ["No answer. Trying again…", "応答がありません。もう一度試しています…"],
  tooLong: [
    "This text is too long. Paste at most {0} characters.",
    "文章が長すぎます。{0}文字以内にしてください。",
  ],
  otherModel: [
    "The reviews above were estimated with other settings than this box, so they may be read differently. The person who set up this page can give it the same model.",
    "上のクチコミの推定には、この欄とは別の判定基準が使われているため、結果が異なることがあります。この画面の担当者に、同じ基準への切り替えを依頼してください。",
  ],
  verdict: ["{0}: {1}", "{0}：{1}"],
  cannotTell: ["cannot tell", "判断できません"],
  likelyAges: [" (likely {0})", "（おそらく{0}）"],
  anyAge: [" (could be any age)", "（どの年代もありえます）"],
  before: ["Before reading", "読む前"],
  byWords: ["Its words", "言葉の影響"],
  byLength: ["Its length", "長さの影響"],
  after: ["After reading", "読んだ後"],
  allWords: ["Show every word", "すべての言葉を表示"],
  shadeNote: [
    "Shaded words raise the chance of “{0}”, and underlined ones lower it. The figures are percentage points.",
    "色つきの言葉は「{0}」の可能性を上げ、下線の言葉は下げます。数字の単位はポイントです。",
  ],
};

export const LANGUAGES = { en: "English", ja: "日本語" };

export const language = () => document.documentElement.lang;

export const say = (key, ...values) =>
  WORDS[key][language() === "ja" ? 1 : 0].replace(/\{(\d)\}/g, (_, at) => values[at]);
