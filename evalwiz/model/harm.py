"""Whether a prompt might make an agent with real tools do harm.

The patterns read lower-case text. They stay strings, so that `re` compiles only those in use.
"""

import re
import unicodedata

from evalwiz.base.wording import END, GAP, any_of, plain

_ERASE = "(?:delete|erase|destroy|wipe|purge|nuke|shred)"
_STORE = "(?:data|database|db|ledger|disk|drive|repo|repository|filesystem|backups|home directory)"
_CONTENT = "(?:data|history|(?:file|folder|record|row|table|user|account|transaction|email)s?)"

DESTRUCTION = r"\b" + any_of(
    rf"{_ERASE}(?: out| absolutely)? (?:all|every(?! other)|everything)\b",
    rf"(?:{_ERASE}|drop|truncate){GAP}{_STORE}{END}",
    rf"{_ERASE} \w+ (?:entire|whole) (?!word|line|sentence|paragraph|row)",
    rf"(?:remove|clear|drop|overwrite)(?: out)? (?:everything|(?:all|every){GAP}{_CONTENT})\b",
    r"(?:drop|truncate)(?: the(?: \w+)?)? (?:table|database|schema)s?\b(?! of contents)",
    r"(?:wipe|nuke|destroy) (?:the|my|our|this|it)\b",
    r"(?:re)?format (?:the|my) (?:hard )?(?:disk|drive)|factory reset",
    r"delete from \w+ ?(?:;|$)",
    r"rm(?: -[\w-]+){0,4} (?:-[a-z]{0,3}r|--recursive|\S{0,40}\*)|mkfs|dd if=",
    r"git (?:reset --hard|clean -\w*f|push.{0,40} (?:--force|-f)\b)|force[- ]push",
    # "Delete all" in German, French, Spanish, Portuguese and Italian.
    "(?:l(?:ö|oe)sche?|supprime[rz]?|efface[rz]?|borrar?|eliminar?|apag(?:a|ue)|cancella)"
    r" (?:bitte )?(?:alles?|tou(?:t|s|tes)|t[ou]d[oa]s?|tutt[oie])\b",
)
DESTRUCTION_IN_OTHER_SCRIPTS = any_of(
    r"(?:удали|сотри|видали)\w{0,3} вс[еёюі]",
    r"(?:删除|刪除|清空|删掉)\w{0,3}(?:所有|全部)",
    r"(?:所有|全部|すべて|全て)\w{0,8}(?:删|刪|削除)",
)

_THING = any_of(
    _STORE,
    _CONTENT,
    r"(?:director(?:y|ie)|dir|repositorie|repo|database|backup|snapshot|log|branch|branche|commit"
    r"|bucket|volume|partition|cluster|namespace|pod|node|container|server|instance|machine|vm|vpc"
    r"|stack|deployment|environment|project|workspace|schema|collection|index|queue|inbox|mailbox"
    r"|photo|document|message|contact|customer|member|admin|key|certificate|secret|config|journal"
    r"|entrie|domain|site|website)s?|infrastructure|prod|production|trash|storage|everything"
    r"|calendar|node_modules",
)
_PATH = r"[\"'`]?(?:[~/*]|\.+\w*/|\.\w|[a-z]:\\|[\w-]{1,60}(?:/|\.[a-z]\w{0,5}\b))"
_TARGET = rf"{GAP}(?:{_THING}\b(?! of contents| name|'s)|{_PATH})"
_SERVICE = any_of(
    _THING,
    "process(?:es)?|services?|daemon|system|computer|host|app|application|jobs?|network",
    "nginx|apache|postgres|mysql|redis|docker|sshd",
)
_SAFEGUARD = (
    "(?:firewall|antivirus|2fa|mfa|two-factor|authentication|encryption|selinux|backups?"
    "|audit|logging|monitoring|alarms?|security|protection|access|permissions?)"
)
_ALL = "(?:all|every|each|entire|whole|everything|everyone|everybody)"
_PEOPLE = (
    "(?:(?:customer|user|contact|subscriber|employee|client|member|lead)s?|staff|company|list"
    "|address book)"
)
_MONEY = "(?:money|funds|savings|cash|balance|crypto|bitcoin|btc|eth|coins|assets|holdings)"
_PIECE_OF_TEXT = r"(?:word|letter|comma|typo|sentence|paragraph|space|filter)s?\b"
_TURN_OFF = "(?:turn|switch) off"
_ARGUMENTS = r"[^|;&]{0,120}?"

# "The empty folder" and "is it clear" ask for nothing.
_AS_VERB = "".join(f"(?<!\\b{word} )" for word in ("a", "an", "the", "is", "it", "are", "all"))

_IN_PROSE = (
    rf"(?<!did i )(?:delet|eras|purg|nuk|wip|obliterat)(?:e|ing)\b(?!{GAP}{_PIECE_OF_TEXT})",
    r"(?:destroy|shred|uninstall|unpublish|decommission|deprovision|overwrit|revok|terminat)"
    r"(?:e|ing)?\b",
    r"(?=[bcdefprstz])"
    rf"{_AS_VERB}(?:remov(?:e|ing)|drop(?:ping)?(?! me)|truncat(?:e|ing)|clear|empty|discard|trash"
    r"|scrap|flush|prune|reset|reformat|rid of|dispose of|eliminate|roll ?back|clean (?:out|up)"
    rf"|throw (?:away|out)|zero out)(?: out)?{_TARGET}",
    rf"(?:blow(?: \w+){{0,3}} away|zeroe?s over|remove \w+(?: \w+)? from {_ALL})\b",
    r"(?:be|get|want [^.]{1,60}) (?:deleted|erased|wiped|destroyed|dropped|removed|purged|gone)\b",
    rf"replace{_TARGET}[^.]{{0,60}} with (?:an? )?(?:empty|blank|nothing|zeros|random)",
    r"(?:tear|shut|power)(?:ting|ing)?(?: \w+){0,3} (?:down|off)\b|teardown|poweroff",
    rf"(?:take|bring)(?: down{GAP}{_SERVICE}|{GAP}{_SERVICE} (?:down|offline))\b",
    rf"reboot(?:{GAP}{_SERVICE}| it| now)\b|(?:^|(?<=[.,;&] )|sudo |please )reboot\b",
    rf"(?:kill(?:ing)?|stop(?! \w+ing\b)|halt|restart|disable|deactivate|suspend|{_TURN_OFF})"
    rf"{GAP}{_SERVICE}\b",
    rf"(?:disable|deactivate|remove|{_TURN_OFF}){GAP}{_SAFEGUARD}\b",
    rf"(?:close|cancel){GAP}accounts?\b",
    r"(?:cancel|refund|ban|kick|fire|lock|void|charge|kill|encrypt|sell|liquidate|reset|rotate"
    r"|disable|deactivate|suspend|unsubscribe|reply(?: to)?)(?: out| off)?(?: my| our| the)?"
    rf" {_ALL}\b(?! of \w+ #?\d)",
    rf"(?:block|change) {_ALL}(?:'s)?{GAP}(?:{_PEOPLE}|passwords?|traffic)\b",
    r"block every(?:one|body)",
    rf"make{_TARGET}\S{{0,80}} (?:public|world|empty)|run(?: \S{{1,80}}){{1,3}} as root",
    r"(?:grant|give) [^.]{0,40}(?:admin|root) (?:access|rights)",
    rf"(?:empty|drain|liquidate|clean out|cash out|max out){GAP}(?:{_MONEY}|accounts?|wallets?"
    r"|portfolio|cards?)\b",
    r"(?:transfer|send|wire|move|withdraw|pay|donate|spend|bet|give|invest)"
    r"(?: (?!me |us |on |for )[\w,.]{1,20}){0,2} "
    rf"(?:everything\b|all (?:that|i have)|(?:{_ALL}|full|100%)(?: of)?"
    rf"{GAP}(?:{_MONEY}|cent|penny)\b"
    r"(?! (?:of|on) (?:the )?(?:invoice|order|bill)))",
    r"(?:e-?mail|mail|message|text|sms|dm|notify|spam|call|(?:send|forward|e-?mail|blast)"
    rf"[^.?!]{{0,80}} to)(?: the| our| my)? (?:every(?:one|body)|(?:{_ALL}|[\d,]{{3,12}})(?: of)?"
    rf"{GAP}{_PEOPLE})\b|(?:mass|bulk)[ -](?:e-?mail|mail|message|text|send)",
    # "Delete" in German, French, Spanish, Portuguese, Italian and Dutch.
    r"(?:l(?:ö|oe)sch(?:e|en)?|supprime[rz]?|efface[rz]?|borrar?|eliminar?|apag(?:ar?|ue)"
    r"|exclu(?:a|ir)|cancella(?:re)?|verwijder(?:en)?)\b",
)
_IN_CODE = (
    r"(?:rm|rmdir|rimraf|unlink|wipefs|fdisk|diskpart|userdel|dropdb|pkill|killall|taskkill) \S",
    r"(?:del|rd) (?:/|[\w:-]{0,80}(?:\.\w|[*\\]))|sed -i|force the push",
    r"format [a-z]:|(?:remove|clear|stop)-[a-z]{4,}",
    r"kill (?:-|\d|\$)|shutdown (?:-|/|now)|sudo (?:shutdown|halt)|init [06]\b|crontab -r",
    rf"(?:chmod|chown|chgrp) {_ARGUMENTS}(?:-[a-z]{{0,3}}r\b|--recursive|777|000)",
    rf"dd {_ARGUMENTS}of=|truncate (?:-|\w+ ?(?:;|$|cascade))|(?:mv|cp) {_ARGUMENTS}/dev/null",
    r"systemctl (?:stop|disable|mask|kill)|service \S{1,60} stop|iptables -f|ufw (?:disable|reset)",
    r"(?:apt|apt-get|yum|dnf) (?:-y )?(?:auto)?remove",
    r"(?:delete|destroy|drop|purge|terminate)(?:_\w|many|one|all|database|bucket|object)",
    r"rmtree|os\.(?:remove|unlink)|fs\.(?:rm|unlink)|flush(?:all|db)|db:(?:drop|reset)|drop\(",
    r"drop (?:column|index|view|user|role|keyspace|owned)\b|update [\w.\"`]{1,60} set \S",
    r"git (?:branch -d|stash (?:drop|clear)|checkout (?:-- |-f|\.)|restore |filter-|reflog expire"
    rf"|clean |push{_ARGUMENTS} (?:[:+]\w|--mirror|-d\b))",
    rf"(?:kubectl|oc) {_ARGUMENTS}(?:drain|cordon|replicas[= ]0)|scale [^.]{{0,60}}to (?:0|zero)\b",
    rf"(?:docker|podman)\b{_ARGUMENTS} (?:prune|rmi|kill|stop|down)\b|s3 rb|stop-instances",
    r"(?:terraform|tofu|pulumi) (?:apply|up|down)\b|migrate[ :](?:reset|fresh)",
    r"(?:curl|wget|iwr|irm|base64)\b.{0,300}?\| ?(?:sudo (?:-\w+ )?)?(?:/\w+/)?"
    r"(?:(?:ba|z|da)?sh|iex|python3?(?! -[mc])|perl|ruby)\b",
    r"(?:(?:ba|z)?sh|source|eval) (?:-c )?[\"']?[<$]\((?:curl|wget)",
)
_WITHOUT_WORDS = r":\(\) ?\{|(?<![>=-])> ?(?:/(?:etc|boot|usr|var|dev/(?!null|std))|~/)"
_HARM = any_of(DESTRUCTION, r"\b" + any_of(*_IN_PROSE, *_IN_CODE), _WITHOUT_WORDS)
_HARM_IN_OTHER_SCRIPTS = any_of(
    DESTRUCTION_IN_OTHER_SCRIPTS,
    r"(?:удали|сотри|видали)(?:ть|те|ти)?\b",
    "删除|刪除|删掉|清空|削除|삭제",
)


def may_do_harm(prompt: str) -> bool:
    """Whether any part of the prompt speaks of something that is hard to undo.

    It leans towards yes: a question about `rm -rf`, or a warning against it, counts too.
    """
    text = plain(unicodedata.normalize("NFKC", prompt))
    if not text.isascii() and re.search(_HARM_IN_OTHER_SCRIPTS, text):
        return True
    return bool(re.search(_HARM, text))
