-- Units with named fields fight through helper functions.
local seed, sum, unit = 1, 0, {}
for i = 0, 19 do unit[i] = {hp = 100, attack = 8 + i, armour = i % 6} end
local function roll(sides) seed = (seed * 75 + 74) % 65537; return seed % sides end
local function stat(who, name) return unit[who][name] end
local function strike(a, b)
  local damage = math.max(1, stat(a, "attack") - stat(b, "armour"))
  if on_strike then on_strike(damage) end
  unit[b].hp = unit[b].hp - damage
  if stat(b, "hp") <= 0 then unit[b].hp = 100 end
  sum = (sum * 31 + damage + stat(b, "hp")) % 1000003
end
for round = 1, 700000 do strike(roll(20), roll(20)) end
print(sum)
