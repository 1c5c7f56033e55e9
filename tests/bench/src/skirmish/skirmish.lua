-- The skirmish for LuaJIT, by the rules and constants of rules.rs: the same grid, and an `if` chain.
-- The data is in FFI arrays, or in plain tables for a game that sandboxes its scripts and so cannot offer the FFI.

---@type integer, integer, boolean[], boolean
local count, side, wall_list, use_ffi = ...

local ffi = require("ffi")
local abs, floor, max, min, random, sqrt = math.abs, math.floor, math.max, math.min, math.random, math.sqrt

-- The default trace limits are too low for loops nested as these are.
require("jit.opt").start("maxtrace=8000", "maxside=400", "maxmcode=16384")

local WANDER, CHASE, ATTACK, FLEE = 1, 2, 3, 4
local TILE, CELL, SCAN_PERIOD, SIGHT, CONE, MEMORY_SCANS = 16, 48, 6, 140, 0.5, 20
local ATTACK_RANGE, BREAK_OFF_RANGE, FLEE_HP = 40, 52, 25
local SEPARATION, SPEED, ACCELERATION = 24, 2, 0.8
local PUSH = 2.6 / SEPARATION ^ 3

---@class Member
---@field x number
---@field y number
---@field faction integer

---@class Npc: Member
---@field vx number
---@field vy number
---@field facing_x number
---@field facing_y number
---@field heading_x number
---@field heading_y number
---@field seen_x number
---@field seen_y number
---@field memory integer
---@field hp integer
---@field state integer
---@field cell integer
ffi.cdef([[
  typedef struct { double x, y; int faction; } Member;
  typedef struct {
    double x, y, vx, vy, facing_x, facing_y, heading_x, heading_y, seen_x, seen_y;
    int faction, memory, hp, state, cell;
  } Npc;
]])

---An array from index 0.
---@generic T
---@param c_type string
---@param length integer
---@param blank fun(): T
---@return T[]
local function array(c_type, length, blank)
  if use_ffi then return ffi.new(c_type .. "[?]", length) --[[@as any]] end
  local items = {}
  for i = 0, length - 1 do items[i] = blank() end
  return items
end

local function zero() return 0 end

---@return Npc
local function blank_npc()
  return {
    x = 0, y = 0, vx = 0, vy = 0, facing_x = 0, facing_y = 0, heading_x = 0, heading_y = 0, seen_x = 0, seen_y = 0,
    faction = 0, memory = 0, hp = 0, state = 0, cell = 0,
  }
end

local pixels = side * TILE
local cells = floor(pixels / CELL) + 1
local npcs = array("Npc", count, blank_npc)
local members = array("Member", count, function() return { x = 0, y = 0, faction = 0 } end) ---@type Member[]
local starts = array("int", cells * cells + 1, zero)
local push_x, push_y = array("double", count, zero), array("double", count, zero) ---@type number[], number[]
local walls = array("bool", side * side, function() return false end)
for i, wall in ipairs(wall_list) do walls[i - 1] = wall end

---@param pixel number
---@return integer
local function cell(pixel) return floor(min(max(pixel * (1 / CELL), 0), cells - 1)) end

---@param x number
---@param y number
---@return boolean
local function blocks(x, y)
  return x < 0 or y < 0 or x >= pixels or y >= pixels or walls[floor(y / TILE) * side + floor(x / TILE)]
end

local function rebuild_grid()
  for i = 0, cells * cells do starts[i] = 0 end
  for i = 0, count - 1 do
    local npc = npcs[i]
    npc.cell = cell(npc.y) * cells + cell(npc.x)
    starts[npc.cell] = starts[npc.cell] + 1
  end
  for i = 1, cells * cells do starts[i] = starts[i] + starts[i - 1] end
  for i = 0, count - 1 do
    local npc = npcs[i]
    starts[npc.cell] = starts[npc.cell] - 1
    local member = members[starts[npc.cell]]
    member.x, member.y, member.faction = npc.x, npc.y, npc.faction
  end
end

-- Takes indices, since a reference to a struct that outlives a trace would be boxed on the heap.
---@param npc integer
---@param member integer
---@return boolean
local function line_of_sight(npc, member)
  local x, y = floor(npcs[npc].x / TILE), floor(npcs[npc].y / TILE)
  local end_x, end_y = floor(members[member].x / TILE), floor(members[member].y / TILE)
  local span_x, span_y = abs(end_x - x), abs(end_y - y)
  local step_x, step_y = min(max(end_x - x, -1), 1), min(max(end_y - y, -1), 1)
  local slack = span_x - span_y
  for _ = 1, max(span_x, span_y) do
    local doubled = slack * 2
    if doubled > -span_y then slack, x = slack - span_y, x + step_x end
    if doubled < span_x then slack, y = slack + span_x, y + step_y end
    if walls[y * side + x] then return false end
  end
  return true
end

---@param index integer
---@param range number
---@return integer member -1 when there is none
local function nearest_hostile(index, range)
  local x, y, faction = npcs[index].x, npcs[index].y, npcs[index].faction
  local facing_x, facing_y = npcs[index].facing_x, npcs[index].facing_y
  local left, right = cell(x - range), cell(x + range) + 1
  local nearest, least = -1, range * range
  for row = cell(y - range), cell(y + range) do
    for i = starts[row * cells + left], starts[row * cells + right] - 1 do
      local dx, dy, hostile = members[i].x - x, members[i].y - y, abs(members[i].faction - faction)
      local squared, ahead = dx * dx + dy * dy, dx * facing_x + dy * facing_y
      -- Folding the three tests into one keeps the loop on a single trace.
      local margin = min(least - squared, ahead * abs(ahead) - CONE * CONE * squared, hostile - 1)
      if margin >= 0 and line_of_sight(index, i) then nearest, least = i, squared end
    end
  end
  return nearest
end

---@param index integer
local function scan(index)
  local nearest = nearest_hostile(index, BREAK_OFF_RANGE)
  if nearest < 0 then nearest = nearest_hostile(index, SIGHT) end
  local npc = npcs[index]
  if nearest >= 0 then
    npc.seen_x, npc.seen_y, npc.memory = members[nearest].x, members[nearest].y, MEMORY_SCANS
  elseif npc.memory > 0 then
    npc.memory = npc.memory - 1
  else
    local veer = random() - 0.5
    local hx, hy = npc.heading_x - npc.heading_y * veer, npc.heading_y + npc.heading_x * veer
    local length = sqrt(hx * hx + hy * hy)
    npc.heading_x, npc.heading_y = hx / length, hy / length
  end
end

---@param npc Npc
---@return integer
local function decide(npc)
  if npc.memory == 0 then return WANDER end
  if npc.hp <= FLEE_HP then return FLEE end
  local range = npc.state == ATTACK and BREAK_OFF_RANGE or ATTACK_RANGE
  local dx, dy = npc.seen_x - npc.x, npc.seen_y - npc.y
  if npc.memory == MEMORY_SCANS and dx * dx + dy * dy <= range * range then return ATTACK end
  return CHASE
end

---@param index integer
local function separate(index)
  local x, y, sum_x, sum_y = npcs[index].x, npcs[index].y, 0.0, 0.0
  local left, right = cell(x - SEPARATION), cell(x + SEPARATION) + 1
  for row = cell(y - SEPARATION), cell(y + SEPARATION) do
    for i = starts[row * cells + left], starts[row * cells + right] - 1 do
      local dx, dy = x - members[i].x, y - members[i].y
      local weight = max(SEPARATION * SEPARATION - dx * dx - dy * dy, 0)
      sum_x, sum_y = sum_x + dx * weight, sum_y + dy * weight
    end
  end
  push_x[index], push_y[index] = sum_x * PUSH, sum_y * PUSH
end

-- How hard each state moves along the way it faces.
local DRIVE = { [WANDER] = 0.5, [CHASE] = 1, [ATTACK] = 0, [FLEE] = -1 }

---@param index integer
local function advance(index)
  local npc = npcs[index]
  if npc.state == WANDER then
    npc.facing_x, npc.facing_y = npc.heading_x, npc.heading_y
  else
    local dx, dy = npc.seen_x - npc.x, npc.seen_y - npc.y
    local length = sqrt(dx * dx + dy * dy)
    if length > 0 then npc.facing_x, npc.facing_y = dx / length, dy / length end
  end
  local drive = DRIVE[npc.state]
  local want_x, want_y = npc.facing_x * drive + push_x[index], npc.facing_y * drive + push_y[index]
  local scale = SPEED / max(sqrt(want_x * want_x + want_y * want_y), 1)
  local vx, vy = npc.vx + (want_x * scale - npc.vx) * ACCELERATION, npc.vy + (want_y * scale - npc.vy) * ACCELERATION
  if vx * vx + vy * vy < 1e-6 then
    npc.vx, npc.vy = 0, 0
    return
  end
  if blocks(npc.x + vx, npc.y) then npc.vx, npc.heading_x = 0, -npc.heading_x else npc.vx, npc.x = vx, npc.x + vx end
  if blocks(npc.x, npc.y + vy) then npc.vy, npc.heading_y = 0, -npc.heading_y else npc.vy, npc.y = vy, npc.y + vy end
end

local game = {}

---@param index integer
---@param x number
---@param y number
function game.place(index, x, y) npcs[index].x, npcs[index].y = x, y end

---@param index integer
---@param x number
---@param y number
---@param degrees integer
---@param faction integer
---@param hp integer
function game.spawn(index, x, y, degrees, faction, hp)
  local npc = npcs[index]
  game.place(index, x, y)
  npc.facing_x, npc.facing_y = math.cos(math.rad(degrees)), math.sin(math.rad(degrees))
  npc.heading_x, npc.heading_y = npc.facing_x, npc.facing_y
  npc.faction, npc.hp, npc.state = faction, hp, WANDER
end

---@param frame integer
function game.step(frame)
  rebuild_grid()
  for i = frame % SCAN_PERIOD, count - 1, SCAN_PERIOD do
    scan(i)
    npcs[i].state = decide(npcs[i])
  end
  for i = 0, count - 1 do separate(i) end
  for i = 0, count - 1 do advance(i) end
end

---@return integer[]
function game.census()
  local census = { 0, 0, 0, 0 }
  for i = 0, count - 1 do census[npcs[i].state] = census[npcs[i].state] + 1 end
  return census
end

return game
