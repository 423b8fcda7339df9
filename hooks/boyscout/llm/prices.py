"""What a model's tokens cost, by the list that genai-prices ships."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

from boyscout.records.cache import Cache
from boyscout.values import Usage, digest

# Small enough to fall in the first tier of a price that rises with the prompt's length.
_SAMPLE_TOKENS = 1000


class Price(NamedTuple):
    """Dollars for an input token and for an output token, or None where that is unknown."""

    rates: tuple[float, float] | None = None

    def of_call(self, input_tokens: int, output_tokens: int) -> Usage:
        usd = input_tokens * self.rates[0] + output_tokens * self.rates[1] if self.rates else None
        return Usage(1, input_tokens, output_tokens, usd)


def price(url: str, model: str, cache: Cache) -> Price:
    """The price at this endpoint: a private server does not cost what a hosted model of the same name does."""
    # Loading the list takes a third of a second, so it is read once a day, and only for what may be a hosted service.
    if not url.startswith("https://"):
        return Price()
    key = digest("price", url, model, date.today().isoformat())
    rates = cache.get(key)
    if rates is None:
        rates = _listed_rates(url, model)
        cache.put(key, rates)
    return Price(tuple(rates) or None)


def _listed_rates(url: str, model: str) -> list[float]:
    import genai_prices

    sample = genai_prices.Usage(input_tokens=_SAMPLE_TOKENS, output_tokens=_SAMPLE_TOKENS)
    try:
        listed = genai_prices.calc_price(sample, model, provider_api_url=url)
    except LookupError:
        return []
    # A model listed at no cost would have no limit at all, so it falls under the token budget.
    if not listed.total_price:
        return []
    return [float(cost) / _SAMPLE_TOKENS for cost in (listed.input_price, listed.output_price)]
