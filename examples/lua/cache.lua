-- A session cache under a hard memory limit. From the repository's root:
--
--     go run ./cmd/tenure run --max-heap 16M --gc-stats examples/lua/cache.lua
--
-- Add --gc-log to see each collection as it happens.

local function report(step)
  print(("%-58s %5.1f MiB in the heap"):format(step, collectgarbage("count") / 1024))
end

local function session(id)
  return {id = id, user = "user" .. id, cart = {id % 7, id % 11}}
end

-- Most objects die young. A nursery collection pays only for the few that do not.
local recent = {}
for id = 1, 1000000 do
  recent[id % 1000 + 1] = session(id)
end
collectgarbage()
report("served 1000000 requests, and kept the last 1000")

-- A cache that never evicts meets the limit. That is an ordinary error, which pcall catches.
-- (With no limit, the loop ends by itself.)
local cache, count = {}, 0
local fits, problem = pcall(function()
  while count < 1000000 do
    cache[count + 1] = session(count + 1)
    count = count + 1
  end
end)

-- Evicting every other session leaves the old generation full of small holes.
for id = 1, count, 2 do
  cache[id] = false
end
collectgarbage()
report(("cached %d sessions (%s), evicted half"):format(count, fits and "no limit struck" or problem))

-- Pages fit in none of those holes, until the collector has slid the sessions together.
local pages = {}
for i = 1, count // 50 do
  pages[i] = ("<li>%d</li>"):format(i):rep(200)
end
report(("rendered %d pages in the room that came free"):format(#pages))

cache, pages = nil, nil
collectgarbage()
report("dropped everything")
