"""The words of Moodle's grading worksheet, in English, German, French and Spanish."""

import re
from datetime import timedelta

from ..._store.record import Status
from ..._util.tables import normal

IDENTIFIER = "identifier", "id", "identifiant", "identificador"
GRADE = "grade", "bewertung", "note", "calificación"
MAXIMUM = "maximum grade", "bestwertung", "note maximale", "calificación máxima"
NAME = "full name", "vollständiger name", "nom complet", "nombre completo"
STATUS = "status", "statut", "estado"
GROUP = "group", "gruppe", "groupe", "grupo"
MARKER = "marker", "bewerter/in", "markierung", "évaluateur", "evaluador", "marcador"
PERSONAL = (
    *("email address", "e-mail-adresse", "adresse de courriel", "dirección de correo"),
    *("id number", "id-nummer", "numéro d'identification", "número de id"),
    *("username", "anmeldename", "nom d'utilisateur", "nombre de usuario"),
)
SUBMITTED = (
    "last modified (submission)",
    "zuletzt geändert (abgabe)",
    "dernière modification (travail remis)",
    "última modificación (entrega)",
)
COMMENTS = (
    "feedback comments",
    "feedback als kommentar",
    "feedback par commentaires",
    "comentarios de retroalimentación",
)
DEFAULT_GROUP = "default group", "standard-gruppe", "groupe par défaut", "grupo predeterminado"
DUE = (
    "due date",
    "fälligkeitsdatum",
    "abgabetermin",
    "date limite",
    "date de remise",
    "fecha de entrega",
)
CHANGEABLE = (
    "grade can be changed",
    "bewertung kann geändert werden",
    "la note peut être modifiée",
    "la calificación puede ser cambiada",
)
NO = "no", "nein", "non"
ONLINE_TEXT = "online text", "texteingabe online", "texte en ligne", "texto en línea"

_STATUSES = {
    Status.NOTHING: ("no submission", "keine abgabe", "pas de travail remis", "sin entrega"),
    Status.DRAFT: ("draft", "entwurf", "brouillon", "borrador"),
    Status.REOPENED: ("reopened", "erneut geöffnet", "rouvert", "reabierto"),
    Status.SUBMITTED: (
        *("submitted for grading", "zur bewertung abgegeben"),
        *("remis pour évaluation", "enviado para calificar"),
    ),
}
# Each unit of time is recognised by the start of its word.
_UNITS = {
    ("year", "jahr", "an", "año"): timedelta(days=365),
    ("day", "tag", "jour", "día"): timedelta(days=1),
    ("hour", "stunde", "heure", "hora"): timedelta(hours=1),
    ("min",): timedelta(minutes=1),
    ("s",): timedelta(seconds=1),
}
_MONTHS = {
    word: month
    for month, *words in map(
        str.split,
        [
            *("January januar janvier enero", "February februar février febrero"),
            *("March märz mars marzo", "April avril abril", "May mai mayo", "June juni juin junio"),
            *("July juli juillet julio", "August août agosto", "September septembre septiembre"),
            *("October oktober octobre octubre", "November novembre noviembre"),
            "December dezember décembre diciembre",
        ],
    )
    for word in [*words, month.lower()]
}
# As in `Montag, 27. April 2026, 21:30`, or `lunes, 27 de abril de 2026, 21:30`.
_TIME = re.compile(r"\w+,? (\d\d?)\.? (?:de )?(\w+) (?:de )?(\d{4}),? (\d\d?:\d\d(?: [ap]m)?)")


def status_in(text: str) -> Status:
    found = (status for status, words in _STATUSES.items() if normal(text).startswith(words))
    return next(found, Status.UNKNOWN)


def extension_in(status: str) -> str:
    """Return the date of an extension, which is the only date that a status has."""
    dates = (part.partition(": ")[2] for part in status.split(" - "))
    return next((date for date in dates if re.search(r"\d:\d\d", date)), "")


def lateness_in(status: str) -> tuple[timedelta, timedelta]:
    """Return the range that a status such as `1 day 5 hours late` may mean, as it is truncated."""
    part = next(iter(normal(status).split(" - ")[1:]), "")
    units = list(_UNITS.values())
    amounts = [
        (int(count), next((unit for words, unit in _UNITS.items() if word.startswith(words)), None))
        for count, word in re.findall(r"(\d{1,3}) (\w+)", "" if ":" in part else part)
    ]
    least = sum((count * unit for count, unit in amounts if unit), timedelta())
    smaller = units[units.index(amounts[0][1]) + 1 :] if amounts and amounts[0][1] else []
    return least, least + next(iter(smaller), timedelta())


def in_english(time: str) -> str:
    """Translate a date as Moodle writes it. Any other text is returned as it is."""
    match = _TIME.fullmatch(normal(time))
    if not match or match[2] not in _MONTHS:
        return time
    return f"{match[1]} {_MONTHS[match[2]]} {match[3]} {match[4]}"
