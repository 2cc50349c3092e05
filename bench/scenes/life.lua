-- Life on a board of 48 by 48.
local seed, sum = 1, 0
local boards = {{}, {}}
for b = 1, 2 do for x = 0, 49 do boards[b][x] = {}; for y = 0, 49 do boards[b][x][y] = 0 end end end
for x = 1, 48 do for y = 1, 48 do seed = (seed * 75 + 74) % 65537; boards[1][x][y] = seed % 2 end end
local old, new = boards[1], boards[2]
for round = 1, 150 do
  local alive = 0
  for x = 1, 48 do for y = 1, 48 do
    local n = 0
    for i = x - 1, x + 1 do for j = y - 1, y + 1 do n = n + old[i][j] end end
    local cell = old[x][y]
    if n == 3 then cell = 1 elseif n ~= 4 then cell = 0 end
    new[x][y] = cell; alive = alive + cell
  end end
  sum = (sum * 31 + alive) % 1000003
  old, new = new, old
end
print(sum)
