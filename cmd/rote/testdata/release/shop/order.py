from rote import fetch, params

item = {"item": params[0]}
fetch("http://shop.test/api/orders", params=item)
print(fetch("http://shop.test/api/orders", data=item).text)
