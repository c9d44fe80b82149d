"""Reads a product's price with one request. Its values are a shop's address and the product."""

import json
import re

from rote import fetch, params

html: str = fetch(params[0], params={"q": params[1]}).text
print(json.dumps({"price": re.findall(r"\$[\d,.]+", html)[0]}))
