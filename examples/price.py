# Go to @{{}}, search for @{{}}, and return its price and stock
import json

from rote import page, params

page.goto(params[0])
page.act('type %search% into the "Search" field', search=params[1])
page.act('press Enter in the "Search" field')
found = page.extract("the price, stock for %item%", {
    "type": "object",
    "properties": {"price": {"type": "string"}, "stock": {"type": "string"}},
}, item=params[1])
result = {"price": found["price"], "stock": found["stock"]}
print(json.dumps(result, ensure_ascii=False))


# --- rote steps, format 1: one line for each step. Delete a line to have that step learned again. ---
# {"template":"Go to @{{}}, search for @{{}}, and return its price and stock"}
# {"good":{"code":"1606c481","shape":{"kinds":["an object"],"keys":{"price":{"kinds":["an amount"],"longest":16},"stock":{"kinds":["a figure"],"longest":16}}}}}
# {"id":"30c4139a","do":"goto","effect":{}}
# {"id":"6703745d","do":"type %search% into the \"Search\" field","moves":[{"method":"fill","argument":"%search%","target":{"pick":"name","role":"searchbox","name":"Search","counted":true,"section":"4d4843e1b0ff6d8b"},"look":"f9255f87","effect":{}}]}
# {"id":"99ef1bfc","do":"press Enter in the \"Search\" field","moves":[{"method":"press","argument":"Enter","target":{"pick":"name","role":"searchbox","name":"Search","counted":true,"section":"4d4843e1b0ff6d8b"},"look":"f9255f87","effect":{"navigates":true,"changes":true,"rewrites":true}}]}
# {"id":"e269641c","do":"the price, stock for %item%","recipes":[{"type":"object","fields":[{"name":"price","type":"string","rules":[{"by":"column","key":"Price","row":{"tag":"tr","cell":{"by":"column","key":"Product"},"text":"%item%"}}]},{"name":"stock","type":"string","rules":[{"by":"column","key":"Stock","row":{"tag":"tr","cell":{"by":"column","key":"Product"},"text":"%item%"}}]}]}]}
