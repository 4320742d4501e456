-- HOLDER: upvalue 'cache' of lookup
local function memoise()
  local cache = {}
  local function lookup(key)
    cache[key] = cache[key] or {key, key, key, key, key, key, key, key, key, key, key, key, key, key, key, key} -- LEAK
    return cache[key]
  end
  return lookup
end
local lookup = memoise()
for i = 1, 60000 do lookup(i) end
