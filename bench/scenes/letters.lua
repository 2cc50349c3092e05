-- Reverses Japanese text and counts a letter, one at a time.
local seed, sum = 1, 0
local text = "むかしむかしあるところにおじいさんとおばあさんがすんでいました"
for round = 1, 30000 do
  local back, n = "", 0
  for i = 1, #text, 3 do local c = text:sub(i, i + 2); if c == "ん" then n = n + 1 end; back = c .. back end
  text = back; sum = (sum * 31 + n) % 1000003
end
print(sum)
