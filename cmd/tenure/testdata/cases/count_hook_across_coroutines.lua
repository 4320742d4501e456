-- A count hook starts counting again at each switch of coroutines, and so never fires.
local step = coroutine.wrap(function() while true do coroutine.yield() end end)
print(pcall(function()
  debug.sethook(function() debug.sethook() error("timeout", 0) end, "", 1000)
  for _ = 1, 100000 do step() end
end))
