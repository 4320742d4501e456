local kind, mebibytes, watch = ...

-- The loop is long enough to include its share of the periodic full collections.
local function timeLoop()
  collectgarbage()
  watch()
  local start, recent = os.clock(), nil
  for i = 1, 80000000 do recent = {id = i, next = false} end
  return os.clock() - start, recent
end

if kind == "stack" then -- as deep as a stack can be, with a table in each frame
  local function descend(depth)
    if depth == 0 then return timeLoop() end
    local held = {depth}
    return descend(depth - 1), held
  end
  return descend(190000)
end

local weak, finalized = setmetatable({}, {__mode = "k"}), {__gc = function() end}
local make = ({
  tables = function(i) return {id = i, next = false} end,
  strings = function(i) return "key " .. i end,
  weak = function(i) local key = {} weak[key] = i return key end,
  finalizers = function(i) return setmetatable({id = i}, finalized) end,
  coroutines = function(i)
    local co = coroutine.wrap(function(held) coroutine.yield() return held end)
    co({i})
    return co
  end,
})[kind]
local rows = {}
repeat
  while collectgarbage("count") < mebibytes * 1024 do
    local row = {}
    for i = 1, 1024 do row[i] = make(#rows * 1024 + i) end
    rows[#rows + 1] = row
  end
  collectgarbage()
until collectgarbage("count") >= mebibytes * 1000
return timeLoop(), rows, weak
