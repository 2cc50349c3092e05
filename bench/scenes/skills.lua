-- Skills are events that the database names; each gives a result.
local seed, sum = 1, 0
local events, skills = {}, {}
for k = 0, 3 do events["skill" .. k] = function(power, roll) return roll % (k + 5) + power * (k + 2) end end
for i = 0, 11 do skills[i] = {event = "skill" .. i % 4, power = i} end
for round = 1, 1000000 do
  seed = (seed * 75 + 74) % 65537
  local skill = skills[seed % 12]
  sum = (sum * 31 + events[skill.event](skill.power, seed)) % 1000003
end
print(sum)
