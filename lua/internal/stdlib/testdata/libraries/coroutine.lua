local log = {}
local function closing(name) return setmetatable({}, {__close = function() log[#log + 1] = name end}) end

local step = coroutine.wrap(function(...)
  local _ <close> = closing"wrapped"
  local ok, text = pcall(coroutine.yield, {...})
  for key in pairs(setmetatable({}, {__pairs = function() return next, coroutine.yield(ok, text) end})) do
    error({key})
  end
end)
same(step(long"a")[1], long"a")
same(select(2, step(long"b")), long"b")
same(select(2, pcall(step, {key = 1}))[1], "key")

local co = coroutine.create(function()
  local _ <close> = closing"closed"
  coroutine.yield(table.unpack({}, 1, 100))
end)
same(select("#", coroutine.resume(co)), 101)
same(joined(coroutine.status(co), coroutine.close(co), coroutine.status(co)), "suspended true dead")
same(table.concat(log, " "), "wrapped closed")
