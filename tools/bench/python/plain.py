"""Does what price.py does, with the standard library alone."""

import json
import sys
from urllib.parse import quote
from urllib.request import urlopen

with urlopen(sys.argv[1] + "/price?item=" + quote(sys.argv[2])) as reply:
    found = json.load(reply)
print(json.dumps({"item": found["item"], "price": found["price"]}))
