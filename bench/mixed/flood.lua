-- Walking distances over a map of 48 by 48 squares.
local rock, dist, queue, tail, seed, sum = {}, {}, {}, 0, 1, 0
for i = 0, 47 do rock[i], dist[i] = {}, {} end
local function visit(col, row, steps)
  if col < 0 or row < 0 or col > 47 or row > 47 then return end
  if rock[col][row] or dist[col][row] ~= 0 then return end
  dist[col][row] = steps
  queue[tail], queue[tail + 1] = col, row
  tail = tail + 2
end
for i = 1, 400 do
  seed = (seed * 75 + 74) % 65537
  rock[seed % 48][math.floor(seed / 48) % 47 + 1] = true
end
for round = 1, 250 do
  for i = 0, 47 do for j = 0, 47 do dist[i][j] = 0 end end
  tail = 0
  visit(round % 48, 0, 1)
  local head, steps = 0, 0
  while head < tail do
    local col, row = queue[head], queue[head + 1]
    steps = dist[col][row] + 1
    visit(col - 1, row, steps); visit(col + 1, row, steps); visit(col, row - 1, steps); visit(col, row + 1, steps)
    head = head + 2
  end
  sum = (sum * 31 + steps + tail) % 1000003
end
print(sum)
