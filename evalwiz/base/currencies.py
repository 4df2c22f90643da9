"""The common currencies that a text names, by code, sign or word."""

import re

_OTHER_FORMS = {
    "EUR": r"€|\beuros?\b",
    "USD": r"(?<![a-z])\$ ?\d|\bus\$|\d ?dollars?\b|\bus dollars?\b",
    "GBP": r"£|\bsterling\b",
    "JPY": r"\byen\b",
    "INR": "₹",
    "BRL": r"\br\$",
}
_CODES = "EUR|USD|GBP|JPY|INR|BRL|CHF|CAD|AUD|NZD|CNY|HKD|SGD|SEK|NOK|DKK|PLN|CZK|MXN|ZAR|KRW"
CURRENCY = rf"[$€£¥₹]|(?<![A-Za-z])(?:{_CODES}|(?i:euros?|dollars?|yen))(?![A-Za-z])"


def currencies_in(text: str) -> list[str]:
    """Their ISO codes. A bare dollar is USD, unless the text has the code of another currency."""
    codes = re.findall(rf"(?<![A-Z])(?:{_CODES})(?![A-Z])", text.upper())
    for code, forms in _OTHER_FORMS.items():
        if re.search(forms, text.lower()) and not (code == "USD" and codes):
            codes.append(code)
    return list(dict.fromkeys(codes))
