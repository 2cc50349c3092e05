-- Each chest makes a short list of its own.
local seed, sum = 1, 0
local function open_chest(level)
  local items, worth = {}, 0
  for i = 0, level do
    seed = (seed * 75 + 74) % 65537
    items[#items + 1] = seed % 100
  end
  for i = 1, #items do
    if items[i] > 20 then worth = worth + items[i] end
  end
  return worth
end
for round = 1, 250000 do
  sum = (sum * 31 + open_chest(round % 8 + 2)) % 1000003
end
print(sum)
