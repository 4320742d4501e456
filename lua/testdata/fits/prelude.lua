-- What the scripts of this directory share. LIMIT is the state's limit in bytes.

function live()
  collectgarbage()
  return collectgarbage "count" * 1024
end

-- Calls add(1), add(2) and so on, until a share of the limit is live. Gives how many calls that took.
function fill(share, add)
  local n, target = 0, share * LIMIT
  while collectgarbage "count" * 1024 < target or live() < target do
    for i = n + 1, n + 200 do add(i) end
    n = n + 200
  end
  return n
end

-- Leaves a share of the limit dead, and waiting for a finalizer that no collection has made due yet.
function litter(share, finalizer)
  local meta = {__gc = finalizer or function() end}
  collectgarbage "stop"
  for _ = 1, share * LIMIT // 4200 do setmetatable({("x"):rep(4000)}, meta) end
end

function count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end
