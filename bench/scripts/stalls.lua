-- Prints the longest stall in ms that a script sees, as CPU time between two of its own steps, and its KiB.
-- arg[1] names the work, and arg[2] scales it: 1 keeps about 100 MiB alive.
local scale, clock, random = tonumber(arg[2] or 1), os.clock, math.random
math.randomseed(1)
local longest, last = 0, 0
local function tick()
  local now = clock()
  if now - last > longest then longest = now - last end
  last = now
end
local work = {}

function work.window() -- a queue of messages that all die old
  local n, ring = 100000 * scale, {}
  for i = 1, 5 * n do
    ring[i % n + 1] = string.char(i % 256):rep(1000)
    if i % 64 == 0 then tick() end
  end
  return ring
end

function work.records() -- small linked records, replaced at random
  local buckets, all = 1000 * scale, {}
  local function record(i) return {id = i, score = i / 3, tags = {i, i + 1}} end
  for b = 1, buckets do
    local bucket = {}
    for i = 1, 800 do bucket[i] = record(i) end
    all[b] = bucket
    tick()
  end
  for i = 1, buckets * 2400 do
    all[i * 7919 % buckets + 1][i * 31 % 797 + 1] = record(i)
    if i % 256 == 0 then tick() end
  end
  return all
end

function work.strings() -- dictionaries of short strings, whose keys are replaced at random
  local count, size, dictionaries, keys, serial = 1250 * scale, 750, {}, {}, 0
  local function add(d, i)
    serial = serial + 1
    local key = "user:" .. serial
    keys[d][i], dictionaries[d][key] = key, serial
  end
  for d = 1, count do
    dictionaries[d], keys[d] = {}, {}
    for i = 1, size do add(d, i) end
    tick()
  end
  for turn = 1, 2 * count * size do
    local d, i = random(count), random(size)
    dictionaries[d][keys[d][i]] = nil
    add(d, i)
    if turn % 256 == 0 then tick() end
  end
  return {dictionaries, keys}
end

function work.coroutines() -- suspended coroutines with weak keys and finalizers, replaced at random
  local count, size, pools, notes, closed = 1300 * scale, 100, {}, {}, 0
  local closing = {__gc = function() closed = closed + 1 end}
  local function serve(session)
    while true do session.turns = session.turns + coroutine.yield() end
  end
  local function start(p, i)
    local session, co = setmetatable({turns = 0}, closing), coroutine.create(serve)
    coroutine.resume(co, session)
    pools[p][i], notes[p][session] = co, {owner = co} -- the value leads back to its key
  end
  for p = 1, count do
    pools[p], notes[p] = {}, setmetatable({}, {__mode = "k"})
    for i = 1, size do start(p, i) end
    tick()
  end
  for turn = 1, 5 * count * size do
    start(random(count), random(size))
    coroutine.resume(pools[random(count)][random(size)], 1)
    if turn % 64 == 0 then tick() end
  end
  return {pools, notes}
end

-- Gives rows of 1,000 new objects each.
local function fill(rows, make)
  local all = {}
  for r = 1, rows do
    local row = {}
    for i = 1, 1000 do row[i] = make(i) end
    all[r] = row
    tick()
  end
  return all
end

local function anyOf(rows) return rows[random(#rows)][random(1000)] end

-- Makes and drops about 300 MiB of old data for each unit of scale, so that what is kept is collected around.
local function churn()
  local ring = {}
  for i = 1, 300000 * scale do
    ring[i % 20000 + 1] = string.char(i % 256):rep(1000)
    if i % 64 == 0 then tick() end
  end
end

function work.stores() -- random stores between old objects, with little allocation
  local rows = fill(1500 * scale, function() return {left = false, right = false} end)
  local ring = {}
  for turn = 1, 4000 * #rows do
    anyOf(rows).left = anyOf(rows)
    if turn % 32 == 0 then ring[turn // 32 % 20000 + 1] = string.char(turn % 251):rep(1000) end
    if turn % 256 == 0 then tick() end
  end
  return rows
end

function work.list() -- one long list, linked in random order
  local rows = fill(1600 * scale, function(i) return {id = i, next = false} end)
  local head = false
  for left = 1000 * #rows - 1, 0, -1 do -- draws each of the nodes that are left with equal chance
    local drawn = random(0, left)
    local row, i = rows[drawn // 1000 + 1], drawn % 1000 + 1
    local node = row[i]
    row[i] = rows[left // 1000 + 1][left % 1000 + 1]
    node.next, head = head, node
    if left % 256 == 0 then tick() end
  end
  rows = nil
  churn()
  return head
end

function work.array() -- one wide array, whose items are replaced at random
  local n, items = 1400000 * scale, {}
  for i = 1, n do items[i] = false end
  last = clock() -- a table is copied whole when it grows, which is no pause of the collector's
  for turn = 1, 3 * n do
    items[turn <= n and turn or random(n)] = {id = turn, next = false}
    if turn % 256 == 0 then tick() end
  end
  return items
end

function work.stack() -- one stack, about as deep as Lua allows, whose frames hold all the data
  local function descend(depth)
    if depth == 0 then return churn() end
    local held = false
    for i = 1, 10 * scale do held = {id = i, next = held} end
    tick()
    descend(depth - 1)
    tick()
    return held
  end
  return descend(160000)
end

last = clock()
local kept = work[arg[1]]()
collectgarbage()
print(string.format("%.1f %d", longest * 1000, collectgarbage "count" // 1), kept and "")
