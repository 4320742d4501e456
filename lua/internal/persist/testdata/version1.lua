-- The program in version1.saved, which was saved while it waited for the host.
local account = ...
local log = {}
local function note(...) log[#log + 1] = table.concat({...}, " ") end

local cycle = {name = "cycle", 0.5, math.mininteger, ("long"):rep(20), [true] = null}
cycle.self, cycle[cycle] = cycle, false
local shown, removed = tostring(cycle), {}
for i = 1, 5 do removed["key" .. i] = i end
removed["key" .. 2], string.mine = nil, rawlen
local weak = setmetatable({cycle}, {__mode = "v"})
collectgarbage()
weak[2], last = {}, setmetatable({}, {__gc = function() print("finalized") end})
math.randomseed(42)
math.random()
pcall(function() return cycle.missing.field end)

local words = coroutine.wrap(function(...)
  local guard <close> = setmetatable({}, {__close = function() note("closed") end})
  for word in ("one two three"):gmatch("%a+") do coroutine.yield(word) end
  return select("#", ...)
end)
local keys = coroutine.create(function()
  local lazy = setmetatable({}, {__index = function(_, k) return coroutine.yield(k) end})
  for k in pairs{a = 1, b = 2} do note(k, select(2, pcall(function() return lazy[k] end))) end
end)
local failed = coroutine.create(function() error("failed", 0) end)
note(words(nil, nil))
coroutine.resume(keys)
coroutine.resume(failed)

note(coroutine.wrap(function() return select(2, xpcall(ask, error, "question", 1 << 60)) end)())

note(words(), words(), words())
coroutine.resume(keys, "first")
coroutine.resume(keys, "second")
removed["key" .. 2] = 2
for _, v in pairs(removed) do note(v) end
collectgarbage()
note(tostring(shown == tostring(cycle.self)), cycle[1], cycle[2], #cycle[3], tostring(cycle[cycle]), tostring(cycle[true] == null), #weak)
note(math.random(1000), select(2, coroutine.close(failed)), account:deposit(5), account.balance, ("abc"):mine(), io.read())
return table.concat(log, "|")
