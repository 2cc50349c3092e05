-- Shortest paths through a 48x48 cave, by breadth-first search.
local seed, sum, dx, dy = 1, 0, {1, -1, 0, 0}, {0, 0, 1, -1}
for round = 1, 150 do
  local wall, steps, queue_x, queue_y = {}, {}, {24}, {24}
  for x = 0, 47 do wall[x], steps[x] = {}, {} end
  for y = 0, 47 do
    for x = 0, 47 do
      seed = (seed * 75 + 74) % 65537
      if x == 0 or y == 0 or x == 47 or y == 47 or seed % 5 == 0 then wall[x][y] = true end
    end
  end
  steps[24][24] = 1
  local head = 1
  while head <= #queue_x do
    local x, y = queue_x[head], queue_y[head]
    for way = 1, 4 do
      local nx, ny = x + dx[way], y + dy[way]
      if not wall[nx][ny] and not steps[nx][ny] then
        steps[nx][ny] = steps[x][y] + 1
        queue_x[#queue_x + 1], queue_y[#queue_y + 1] = nx, ny
      end
    end
    head = head + 1
  end
  sum = (sum * 31 + #queue_x + (steps[5][40] or 0)) % 1000003
end
print(sum)
