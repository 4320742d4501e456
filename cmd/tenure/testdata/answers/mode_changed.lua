-- A table follows its metatable's __mode, however and whenever that is assigned.
local function churn() for _ = 1, 3e5 do local _ = {} end end
local function count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end
for _, change in ipairs{
  function(meta) meta.__mode = nil end,
  function(meta) meta["__" .. ("mode"):lower()] = nil end,
  function(meta) rawset(meta, "__mode", false) end,
  function(meta) for key in pairs(meta) do meta[key] = nil end end,
  function(meta) meta.__mode = "k" end,
} do
  local meta = {__mode = "kv"}
  local a, b = setmetatable({}, meta), setmetatable({}, meta)
  churn()
  change(meta)
  a[1], a.x, b[0.5] = {}, {}, {}
  churn()
  local kept = count(a) + count(b)
  meta.__mode = "v"
  collectgarbage()
  print(kept, count(a) + count(b))
end

local meta = {__mode = "v"}
local moved = setmetatable(setmetatable({}, meta), {})
moved[1], meta.__mode = {}, "kv"
collectgarbage()
print(count(moved))

local late = setmetatable({{}}, {})
getmetatable(late).__mode = "v"
for _ = 1, 20 do churn() end
print(count(late))
