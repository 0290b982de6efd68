"""The words in which documents state a status, in the languages that decision records are commonly written in."""

import re
import unicodedata
from enum import Enum


class Verdict(Enum):
    """In order of precedence, for a document that states several without saying which is the latest."""

    REJECTED = "rejected"
    DEPRECATED = "deprecated"
    SUPERSEDED = "superseded"
    ON_HOLD = "on hold"
    PARTLY = "in force in part"
    ACCEPTED = "accepted"
    DRAFT = "a draft"
    OPEN = "open"
    """Undecided in a decision record. In a postmortem, the same words describe the incident."""
    UNCLEAR = "unclear"


WITHDRAWN = {Verdict.REJECTED, Verdict.DEPRECATED, Verdict.SUPERSEDED}
UNDECIDED = {Verdict.ON_HOLD, Verdict.DRAFT, Verdict.OPEN}


def plain(text: str) -> str:
    """Lower case without accents, which authors often leave out."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)).lower()


PARTLY = (
    r"(?:part(?:ial)?ly|in part)(?! because| due| for)|partial|parts of"
    r"|teilweise|partiellement|parcialmente|parzialmente"
    r"|gedeeltelijk|частично|一部|部分"
)
FOR_THE_RECORD = r"histor|reference|posterity|archiv|context|information|the record|reason"
"""With one of these, "only" says why a document is kept, and not which part of it holds."""
_CHOSEN = (
    r"accepted|approved|adopted|agreed|chosen|selected|ratified|pursued|taken forward|angenommen|akzeptiert|genehmigt"
    r"|acceptee?|retenue?|adoptee?|ac(?:ep|cet|ei)ta(?:d|t)[oa]|aceit[oa]|ap+ro[bv]a[dt][oa]|adop?tad[oa]"
    r"|geaccepteerd|aangenomen|goedgekeurd|принят\w?|одобрен\w?|утвержден\w?"
)
_NOT = r"(?:was|is|has)n t|not|never|un|non|pas|no|não|nicht|niet|не"

# The first entry that matches wins, so a phrase comes before any word that it starts with.
_TERMS = [
    (
        Verdict.OPEN,
        r"not yet \w+|not (?:\w+ yet|decided|implemented|started|final)|undecided|pending|open|new(?= $)|tb[dac]|to ?do"
        r"|(?:under|in|for|needs?|ready for) (?:\w+ )?(?:review|discussion|consideration|evaluation|approval|progress)"
        r"|to be \w+|awaiting|waiting|review(?:ing)?|discuss\w*|submitted|provisional|tentative|candidate|idea(?:tion)?"
        r"|explor\w+|evaluating|investigating|last call|final comment|request for comments?|rfc"
        r"|offen|ausstehend|in (?:arbeit|prüfung|diskussion)|en (?:attente|cours|discussion|revisión)|pend[i]?ente"
        r"|em (?:análise|revisão|discussão)|на рассмотрении"
        r"|承認待ち|未承認|未定|検討中|レビュー中|待定|讨论中|검토 ?중",
    ),
    (
        Verdict.DRAFT,
        r"(?:final |first |early |working |living |initial )?(?:draft|sketch)|drafts|drafting|proposed|proposal|wip"
        r"|work in progress|entwurf|vorgeschlagen|vorschlag|proposée?|brouillon|propuest[oa]|borrador|propost[oa]"
        r"|rascunho|bozza|voorgesteld|föreslagen|proponowan\w|предложен\w*|черновик"
        r"|提案\w*|提议\w*|草案|草稿|下書き|ドラフト|제안\w*|초안",
    ),
    (
        Verdict.ON_HOLD,
        r"on hold|deferred|postponed|paused|parked|suspended|stalled|stagnant|dormant|reopened|zurückgestellt|vertagt"
        r"|reportée?|en pausa|aplazad[oa]|adiad[oa]|отложен\w*|保留\w*|搁置|보류\w*",
    ),
    (
        Verdict.REJECTED,
        rf"(?:{_NOT}) ?(?:be |been )?(?:{_CHOSEN})|not (?:planned|doing|proceeding|pursuing|going \w+)"
        r"|did not proceed"
        r"|(?:won ?t|will not) ?(?:do|fix|implement|be \w+)|decided (?:against|not to)|turned down|voted down|no go"
        r"|reject(?:ed)?|declined|denied|refused|vetoed|dismissed|disapproved|discarded|dropped|scrapped|shelved"
        r"|abandon+ed|aborted|cancell?ed|withdrawn|retracted|abgelehnt|verworfen|zurückgezogen|rejetée?|refusée?"
        r"|abandonnée?|rechazad[oa]|descartad[oa]|abandonad[oa]|cancelad[oa]|rejeitad[oa]|recusad[oa]|rifiutat[oa]"
        r"|respint[oa]|afgewezen|verworpen|avvisad|avslagen|avvist|afvist|hylätty|odrzucon\w|zamítnut\w|reddedildi"
        r"|отклонен\w*|отвергнут\w*|отменен\w*|відхилен\w*|(?:却下|棄却|否決|否认|不採用|不承認|見送り|取り下げ)\w*"
        r"|[已被]?(?:拒绝|拒絕|否决|驳回|撤回)\w*|(?:거부|거절|기각|반려)\w*",
    ),
    (
        Verdict.DEPRECATED,
        r"deprecated|obsolete|retired|archived|outdated|revoked|rescinded|repealed|reversed|reverted|rolled back"
        r"|overturned|overruled|discontinued|decommissioned|sunset(?:ted)?|defunct|inactive|expired|historic(?:al)?"
        r"|no longer \w+|not in (?:use|force|effect)|do not use|veraltet|überholt|dépréciée?|obsolet[oa]"
        r"|deprec[i]?a[dt][oa]|descontinuad[oa]|verouderd|vervallen|устарел\w*|(?:廃止|非推奨)\w*"
        r"|已?(?:弃用|废弃|廢棄|过时)\w*|폐기\w*",
    ),
    (
        Verdict.SUPERSEDED,
        r"sup+er[sc]e+ded|replaced|obsoleted|ersetzt|abgelöst|remplacée?|reemplazad[oa]|su[b]?stituid[oa]"
        r"|sostituit[oa]|vervangen|ersatt|zastąpion\w|заменен\w*|(?:置換|置き換え)\w*|已?被?(?:取代|替代)\w*|대체\w*",
    ),
    (Verdict.PARTLY, r"amended"),
    (
        Verdict.ACCEPTED,
        rf"{_CHOSEN}|accept|decided|implemented|implementable|implementing|final(?:i[sz]ed)?|active|current|live|valid"
        r"|in (?:use|force|effect|production)|effective|done|completed?|resolved|mitigated|fixed"
        r"|shipped|released|deployed|merged"
        r"|published|committed|confirmed|endorsed|enacted|signed off|stable|standard|beschlossen|entschieden|umgesetzt"
        r"|validée?|approuvée?|implementad[oa]|vigente|accepterad|godkänd|godkjent|godkendt|hyväksytty"
        r"|zaakceptowan\w|przyjęt\w|kabul edildi|прийнят\w|(?:承認|採用|採択|決定|受理)(?:済み?)?"
        r"|已?(?:接受|采纳|採納|批准|通过)|(?:승인|채택|수락|확정)됨?",
    ),
]
TERMS = [(verdict, re.compile(rf"(?:{plain(words)})\b")) for verdict, words in _TERMS]
"""Each pattern applies to `plain` words that are separated by single spaces."""

SYMBOLS = {Verdict.REJECTED: "❌✗✘🚫⛔👎", Verdict.ACCEPTED: "✅✓✔👍"}

DOCUMENT = r"adr|decision|record|document|proposal|rfc|design|approach|idea|plan|runbook|playbook|page|note|process"
FILLER = re.compile(
    rf"(?:\d\w*|{DOCUMENT}|this|the|it|we|team|is|was|has|have|been|being|and|but|now|then|later|since|currently"
    r"|subsequently|eventually|ultimately|finally|formally|officially|fully|completely|entirely|effectively"
    r"|conditionally|provisionally|mostly"
    r"|unanimously|status|state|update|updated|warning|caution|important|danger|info|changed|marked"
    r"|considered|described|here|as|of|to|on|in|at|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?) "
)
"""A word that may come before a status without making it the status of something else."""

STATUS_LABELS = (
    "status statut estado estatus stato situação statuss tila stav durum "
    "статус состояние ステータス 状態 状态 狀態 상태"
)
