-- The script jobs for LuaJIT, step for step as the `.ludic` files have them.

local band, rshift = bit.band, bit.rshift
local byte, find, format = string.byte, string.find, string.format

---@type table<string, fun(): integer>
local jobs = {}

function jobs.loops()
  local steps = 0
  for first = 1, 99999 do
    local n = first
    while n ~= 1 do
      if band(n, 1) == 0 then n = rshift(n, 1) else n = n * 3 + 1 end
      steps = steps + 1
    end
  end
  return steps
end

---@param n integer
---@return integer
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

function jobs.calls() return fibonacci(32) end

---@type { x: integer, y: integer }[], { x: integer, y: integer, dx: integer, dy: integer }[]
local places, drifters = {}, {}
for i = 0, 9999 do
  local x, y = i % 1000, math.floor(i / 10)
  if i % 4 == 0 then
    places[#places + 1] = { x = x, y = y }
  else
    drifters[#drifters + 1] = { x = x, y = y, dx = i % 7 - 3, dy = i % 5 - 2 }
    places[#places + 1] = drifters[#drifters]
  end
end

function jobs.queries()
  for _ = 1, 300 do
    for i = 1, #drifters do
      local e = drifters[i]
      e.x, e.y = e.x + e.dx, e.y + e.dy
      if e.x < 0 or e.x > 1000 then e.dx = -e.dx end
      if e.y < 0 or e.y > 1000 then e.dy = -e.dy end
    end
  end
  local total = 0
  for i = 1, #places do total = total + places[i].x + places[i].y * 3 end
  return total
end

function jobs.lists()
  local limit, factors, primes, found = 1000000, {}, {}, 0
  for i = 1, limit do factors[i] = 0 end
  for n = 2, limit - 1 do
    if factors[n] == 0 then
      found = found + 1
      primes[found] = n
      for multiple = n, limit - 1, n do factors[multiple] = factors[multiple] + 1 end
    end
  end
  local total = 0
  for i = 1, limit do total = total + factors[i] end
  for i = 1, found do total = total + primes[i] end
  return total
end

function jobs.strings()
  local tally, total = {}, 0
  for i = 0, 49999 do
    local name = format("npc %d", i % 500)
    local line = format("%s has %d hp", name, i * 7 % 100)
    for at = 1, #line do total = total + byte(line, at) end
    if find(line, "7 hp", 1, true) then total = total + 1 end
    tally[name] = (tally[name] or 0) + 1
  end
  for _ in pairs(tally) do total = total + 1 end
  return total
end

return jobs
