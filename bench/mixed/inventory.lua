-- Traders hold goods that are looked up by two names.
local traders = {[0] = "Aldric the Bold", "Brynhild", "Caspar", "Dagmar"}
local goods = {[0] = "sulfur", "mercury", "crystal", "gems", "ore"}
local stock, seed, sum = {}, 1, 0
for round = 1, 600000 do
  seed = (seed * 75 + 74) % 65537
  local key = traders[seed % 4] .. "_" .. goods[seed % 5]
  stock[key] = ((stock[key] or 0) + seed) % 1000
  sum = (sum * 31 + stock[key]) % 1000003
end
print(sum)
