-- A coroutine that a hook resumes has hooks of its own, and an error in one leaves the other working.
local seen = {}
local co = coroutine.create(function()
  coroutine.yield()
  coroutine.yield()
end)
debug.sethook(co, function(_, line)
  seen[#seen + 1] = "inner " .. line
  assert(line < 5)
end, "l")
debug.sethook(function(_, line)
  local ok = coroutine.resume(co)
  seen[#seen + 1] = "outer " .. line .. " " .. tostring(ok)
end, "l")
local _ = 1
_ = 2
debug.sethook()
print(table.concat(seen, ", "))
