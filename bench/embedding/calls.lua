-- The twin of the scripts beside it. calls.c provides host_add.
local host_add = host_add

local function add(a, b) return a + b end

local function repeated(count)
  local sum = 0
  for _ = 1, count do sum = host_add(sum, 1) end
  return sum
end

return add, repeated
