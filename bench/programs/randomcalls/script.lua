-- The script's side of the moves.
local M = {rawset = function(t, k, v) rawset(t, k, v) end, getmetatable = getmetatable, setmetatable = setmetatable}

function M.echo(...) return ... end
function M.new(v) return {v, k0 = v, k1 = 1} end
function M.get(t, k) return t[k] end
function M.set(t, k, v) t[k] = v end
function M.equal(a, b) return a == b end
function M.describe(v) return type(v), tostring(v) end
function M.fail(v) error(v) end
function M.capture(held) return function() return held end end
function M.pcall(...) return M.echo(pcall(...)) end

function M.length(t) return #t end
function M.inEnv() return k0, k2 end

local kept = {}
function M.keep(v) kept = v end

function M.useKept(k, meta)
  local ok, v = pcall(M.get, kept, k)
  if v and type(kept) == "table" then setmetatable(kept, meta) end
  return ok and v, getmetatable(kept)
end

function M.useEnv(env, sets)
  if sets then setfenv(M.inEnv, env) end
  return getfenv(M.inEnv), M.inEnv()
end

function M.global(read, written, v)
  _G[written] = v
  return _G[read]
end

function M.count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end

function M.rotate(list)
  if #list > 0 then table.insert(list, (table.remove(list, 1))) end
  return #list, list[1]
end

function M.inherits(parent)
  parent.k2 = "inherited"
  return {__index = parent, __newindex = parent}
end

function M.computes(log)
  return {
    __index = function(_, k) return log[k] or k end,
    __newindex = function(_, k, v) log[k] = v end,
    __call = function(self, a) return a, self end,
    __eq = function() return true end,
    __lt = function(a, b) return rawequal(a, b) end,
    __concat = function(a, b) return type(a) .. type(b) end,
    __tostring = function() return "computed" end,
  }
end

function M.generate(a, b)
  a, b = coroutine.yield(b, a)
  a = yield(a)
  if not b then error(a) end
  return a, b
end

function M.libraries()
  local names = {}
  for library in ("_G channel coroutine debug io math os package string table"):gmatch("%S+") do
    for name in pairs(_G[library]) do
      if name:sub(1, 1) ~= "_" then names[#names + 1] = library .. "." .. name end
    end
  end
  table.sort(names)
  return table.concat(names, " ")
end

function M.litter(n, collects)
  local last
  for i = 1, n do last = {i, "s" .. i} end
  if collects then collectgarbage() end
  return last and last[2]
end

return M
