"""The words by which a header or a label shows what a column or row is."""

import re
from dataclasses import dataclass

_LONGEST = 500


@dataclass(frozen=True)
class Words:
    """The texts that match a pattern, in any case. It is compiled on use, as few are needed."""

    pattern: str

    def __contains__(self, text: str) -> bool:
        return 0 < len(text) < _LONGEST and bool(re.fullmatch(self.pattern, text, re.IGNORECASE))

    def __str__(self) -> str:
        return self.pattern


IDENTIFIER = Words(
    r"(.*[ _.])?(id|identifier|(?<!of[ _.])code)|(id|code|codigo)[ _.].*"
    r"|(case|sample|subj(ect)?|participant|respondent|patient)[ _.]?(id|no|nr|num|number)"
    r"|(.*[ _.])?(fips|siruta|insee|ibge|geoid|codgeo|adcode|stkcd|plz|isbn|(u|p|hh)id|idcode|seqn)"
    r"|(?-i:[Cc]od[ _.].*|.*_cod)|(?-i:.*[a-z](Id|ID|Code)|[iI]d[A-Z].*)"
    r"|(.* )?n[or]\.|#|s/n|unnamed: ?\d+|row[ ._]?names?|zip(code)?|post(code|al.*)"
    r"|.*([^ -~信鞋]号|编码|代码|号码|电话|邮编|[^ -~]id)"
)
CLASS = Words(
    r"(.*[ _.])?(class(es?)?|cls|clase|grou?p[eo]?|gruppe|cluster|species|type|kind|category)"
    r"|(.*[ _.])?labels?|cultivar|treatment|block|batch|stratum|grp|trt|_merge|处理"
    r"|.*(类别|类型|分类|种类|组别|分组|标签)"
)
SENTENCE = Words(r"([^ .]+[ .]+){3}.+|.*我.*|.*[^ -~]{9}.*")
"""A questionnaire's item may end in any word, as in "I like to work in a group"."""
_WORD_IN_ID = r".*([aiouv]|ac|lip|sol|val|hum|rap|rig|[bdg]r)id|[bklm]id"
CODE_SUFFIX = Words(
    rf"(?!({_WORD_IN_ID})_?\d?$|.*of[ _.]code).*(id|code|fips?)_?\d?|.*([ _.]key|(?-i:Key))"
)
"""Such as townid, but not acid, lipid or Madrid."""
NUMBER_SUFFIX = Words(r".{3,}(no|nr)|(?-i:.*[a-z]Num(ber)?)|tel|(tele)?phone|mobile")
"""Such as ticketno. Small values under these names are counts."""
RANK = Words(r"rank(ing)?|.*(排名|名次)")
NOMINAL = Words(
    r"sex[eo]?|gender|race|ethnic(ity)?|religion|marital.*|occupation|sector|industry|region|zone"
    r"|site|variety|breed|cause|season|status|treat|groups|class\d|.*type|(birth.?)?(year|yr)|month"
    r"|[^我]*(性别|民族|职业|专业|行业|地区|区域|省份|品种|班级|婚姻状况)([(（].*)?[?？:：]?"
)
"""Whole numbers under these names are most often codes, though some people analyse them."""
TIME = Words(
    r"(years?|yr|(.*[ _.])?date|(?-i:.*[a-z]Date)|ani?|anul|a(nn?|ñ)o|ann[ée]e|jahr|年份?"
    r"|(统计|会计)?年度|日期)\s*([(（].*)?"
)
CALENDAR = Words(r"quarter|weekday|月份|季度|星期")
DATE_PART = Words(rf"{CALENDAR}|month|day|week|hour|mois|jour|mes|d[ií]a|monat|月|日")
"""Apart from those of the calendar, these can be lengths of time too."""
UNIT_OF_STUDY = Words(r"obs|observation|case|sample|subject|participant|respondent|patient|point")
GROUPING = Words(
    rf"{UNIT_OF_STUDY}|subj|person|individual|animal|family|household|firm|company|school|hospital"
    r"|plot|station|country|state|province|county|district|city|town"
)
"""What a run of rows may belong to. Family and patient can be scales too."""
NUMBERED = Words(
    rf"({GROUPING}|{DATE_PART}|{NOMINAL}|group|class|batch|block)[ _.]?n(o|r|um(ber)?)"
)
"""Such as plot_no, where tiller number is a count."""
ROW_NOUN = Words(
    rf"(.*[ _])?({UNIT_OF_STUDY}|no|nr|num|number|index|idx|row|name|label|firm|station|item|region"
    r"|city|country|province|company|student|site|month|day|period|indicator)s?"
    r"|.*(样本|样品|名称|姓名|地区|城市|省份|国家|企业|公司|学生|指标|方案|项目|月份|时间|号)"
)
"""Names that a column of row labels often has, but a variable might have too."""
QUANTITY = Words(
    r"(.*[ _])?(age|dos(e|age)|temp(erature)?|concentration|depth|height|length|weight|distance"
    r"|duration|experience|count|size|price|rate|ph|humidity)([ _][a-z]{1,3})?|.*score|number of .*"
    r"|.*([龄量率度数额值价重长高温距积比]|得分|评分|收入|人口)|[xyv]\d*|.*[(（].*[)）]"
)
"""Names of what is measured, even where it happens to run 1, 2, 3, ..."""
WEIGHTS = Words(
    r"(?!body|brain|birth).*wgt\d?|[pfa]_?weight|(sampl(e|ing)|survey|case)[ _]?weight"
    r"|抽样权重|权数"
)
SAVED = Words(r"FAC\d+_\d+|filter_\$|(?-i:(ZPR|ZRE|QCL|MAH)_\d+)|所用时间|答题时长")
PROGRAM_MARK = Words(r"Response ?Id|submitdate|(?-i:PRED1)")
ADDED = Words(r"Status|Progress|Duration..in.sec.*|Finished|LocationL.*|lastpage|seed|(PRED|RES)\d")
"""What Qualtrics, LimeSurvey and PSPP add to the data, in a file that bears one of their marks."""
UNIT = Words(
    r"[(（\[].*[)）\]]|.*[/%‰℃°²³$€£¥].*|-+|units?|[kmcµμn]?[gml]|km|t|ha|h|s|min|pp[mb]|kwh?"
    r"|usd|eur|gbp|cny|rmb|yuan|percent|persons?|people|years?|days?|count|tons?|tonnes?"
    r"|(thousand|million|billion)s?( .*)?|单位|[万亿]"
    r"|[十百千万亿]*(美?元|人次?|[个吨户家件辆张台次岁年天分亩]|公顷|[千公]?[克斤米里]|[平立]方.?[米里]|千瓦时)"
)
NEARLY_A_NUMBER = Words(
    r"[<>≤≥≈~约']?\s*[-+]?[\d,]{0,30}\.?\d{1,20}\s*([±(（]\s*[\d.]+)?[^\d年月日号班组级期季#]{0,8}"
)
"""Such as <0.1, 12 kg, 4.2* and 3.1±0.2."""
NO_ANSWER = Words(
    r"(do ?n.t|do not) know.*|dk|refus.*|no (answer|response)|not applicable|n/?a|missing"
    r"|.*(不知道|不适用|拒绝回答|拒答|无法回答|缺失).*"
)

DIRECTION_ROW = Words(r".*(direction|polarity|orientation|方向|属性|性质|正负|类型).*|sign|type")
DIRECTIONS = {
    "benefit": Words(r"(正向?|效益|极大)型?(指标)?|\+|\+?1|positive|benefit|max|↑|越[大高]越好"),
    "cost": Words(r"([负逆反]向?|成本|极小)型?(指标)?|[-−]1?|negative|cost|min|↓|越[小低]越好"),
    "best": Words(r"(中间|区间|适[度中])型?(指标)?"),
}
MAYBE_NO_DIRECTION = Words(r"[-−+]?1|[-+正负]|min|max|positive|negative")

# Row labels, matched without their spaces.
TOTAL = Words(r"(grand|sub)-?totals?|合计|总计|小计|共计|总和|求和")
"""Names that mean nothing else, anywhere in a table."""
SUMMARY = Words(
    rf"{TOTAL}|汇总|全[国省市]|.*(合计|总计|平均[值数分]?|均值)|标准差|方差|中位数|最[大小]值"
    r"|(weights|权[重数])([(（].*)?|极差|变异系数|median|std\.?dev\.?|(std\.?|standard)deviation"
)
"""Names that mean nothing else at either end of a table."""
# Gypsum and opossum are no sums.
SUM = Words(
    rf"{TOTAL}|totals?.*|.*total|.*[合总]计|总分|(.*[^prs])?sum|gesamt|summe|全[国省市]|world|Σ|∑"
)
"""Total is also a company, and Max a person: from here on, the figures have to agree."""
GROUP_MEAN = Words(r".+(average|mean)|.*(平均[值数分]?|均值)")
MEAN, SPREAD = (
    Words(rf"average|avg\.?|mean|{GROUP_MEAN}"),
    Words(r"sd|std.*|var(iance)?|标准差|方差"),
)
HIGH, LOW = Words(r"max(imum)?|最[高大][值分]?"), Words(r"min(imum)?|最[低小][值分]?")
LIKELY_SUMMARY = Words(rf"{SUMMARY}|{SUM}|{GROUP_MEAN}|其中.*|ofwhich.*|#.+|euro(peanunion|area).*")
"""Names that raise a doubt anywhere. The rest do so only at an end."""
ANY_SUMMARY = Words(
    rf"{LIKELY_SUMMARY}|{MEAN}|{SPREAD}|{HIGH}|{LOW}|all|overall|national|weight(\W.*)?|lo[dq]"
    r"|directions?|fullmarks?|满分|学分|检出限|全国.+|.*(理想解|标准值?|限值|背景值|熵值?|差异系数|方向)"
)
