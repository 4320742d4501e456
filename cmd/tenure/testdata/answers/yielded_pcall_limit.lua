-- Returning from pcalls that were yielded across must not lift the limit on those that follow.
local function dive(n)
  local ok, depth = pcall(dive, n + 1)
  return ok and depth or n
end
local function nest(n)
  if n > 0 then assert(pcall(function() coroutine.yield() nest(n - 1) end)) end
end
local co = coroutine.wrap(function()
  local before = dive(0)
  nest(1000)
  return before < 200, dive(0) == before
end)
for _ = 1, 1000 do co() end
print(co())
