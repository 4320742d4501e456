-- A random mix of objects, tables, finalizers and code, which stays below 70% of the limit.
-- Each maker gives something that needs at most about its argument's bytes, at its peak.
math.randomseed(SEED)
local finalized = {__gc = function() end}

local function collection(bytes, each, item)
  local t = {}
  for i = 1, bytes // each do t[i] = item(i) end
  return t
end

local makers = {
  function(bytes) return ("x"):rep(bytes) end,
  function(bytes) return (("y"):rep(bytes // 128):gsub(".", ("z"):rep(100))) end,
  function(bytes) return collection(bytes, 16, math.abs) end,
  function(bytes) return collection(bytes, 88, function(i) return {x = i, y = i} end) end,
  function(bytes) return collection(bytes, 80, function(i) return bytes .. ":" .. i end) end,
  function(bytes) return collection(bytes, 88, function(i) return function() return i end end) end,
  function(bytes)
    local size = math.random(50, 5000)
    return collection(bytes, size + 128, function() return setmetatable({("f"):rep(size)}, finalized) end)
  end,
  function(bytes)
    local t, n = {}, bytes // 56
    for i = 1, 3 * n do t[-i], t[n - i] = i, nil end
    return t
  end,
  function(bytes) return assert(load(("if a then f(a.b, 1) end\n"):rep(bytes // 640))) end,
  function(bytes)
    local function descend(n) if n > 0 then return descend(n - 1) + 1 end return coroutine.yield() end
    local co = coroutine.create(descend)
    assert(coroutine.resume(co, bytes // 96))
    return co
  end,
}

local held, sizes, total, most = {}, {}, 0, 0.7 * LIMIT - live()
for _ = 1, 60 do
  local bytes = math.floor(most * math.random() ^ 3)
  while total + bytes > most do
    local i = math.random(#held)
    table.remove(held, i)
    total = total - table.remove(sizes, i)
  end
  held[#held + 1], sizes[#sizes + 1], total = makers[math.random(#makers)](bytes), bytes, total + bytes
end
