# Go to @{{}}, search for @{{}}, and return its price and stock
import json

from rote import page, params

page.goto(params[0])
page.act('type %search% into the "Search" field', search=params[1])
page.act('press Enter in the "Search" field')
found = page.extract("the price, stock for %item2%", {
    "type": "object",
    "properties": {"price": {"type": "string"}, "stock": {"type": "string"}},
}, item2=params[1])
result = found
print(json.dumps(result, ensure_ascii=False))


# --- rote steps, format 1: one line for each step. Delete a line to have that step learned again. ---
# {"template":"Go to @{{}}, search for @{{}}, and return its price and stock"}
# {"id":"6703745d","do":"type %search% into the \"Search\" field","moves":[{"method":"fill","argument":"%search%","target":{"pick":"name","role":"searchbox","name":"Search","section":"4d4843e1b0ff6d8b"},"effect":{}}]}
# {"id":"99ef1bfc","do":"press Enter in the \"Search\" field","moves":[{"method":"press","argument":"Enter","target":{"pick":"name","role":"searchbox","name":"Search","section":"4d4843e1b0ff6d8b"},"effect":{"navigates":true,"changes":true}}]}
# {"id":"db57abb7","do":"the price, stock for %item2%","recipes":[{"type":"object","fields":[{"name":"price","type":"string","rules":[{"by":"column","key":"Price","row":{"tag":"tr","cell":{"by":"column","key":"Product"},"text":"%item2%"}},{"by":"label","key":"%item2%","row":{"tag":"tr","cell":{"by":"column","key":"Product"},"text":"%item2%"}}]},{"name":"stock","type":"string","rules":[{"by":"column","key":"Stock","row":{"tag":"tr","cell":{"by":"column","key":"Product"},"text":"%item2%"}}]}]}]}
