"""Fetches a price in Rote."""

import json

from rote import fetch, params

found = fetch(params[0] + "/price", params={"item": params[1]}).json()
print(json.dumps({"item": found["item"], "price": found["price"]}))
