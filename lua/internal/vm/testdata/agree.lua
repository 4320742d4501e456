-- Runs each operation on every pair of some awkward values, first on a fast core and then, with a
-- hook set, through step alone. The two must agree, and so must the metamethods that they call.
local log
local function handler(event)
  return function(...)
    log[#log + 1] = {event, ...}
    return event ~= "__le" and 7
  end
end
local meta = {}
for event in ("add sub mul div mod idiv pow band bor bxor shl shr unm bnot eq lt le len concat call index newindex close"):gmatch("%a+") do
  meta["__" .. event] = handler("__" .. event)
end
local class = {name = "inherited", [2] = "second"}
local values = table.pack(nil, false, true, 0, 1, -1, 2, 3, 7, 63, 64, -64, (1 << 49) - 1, 1 << 49, -(1 << 49), -(1 << 49) - 1,
  math.maxinteger, math.mininteger, 0.0, -0.0, 0.5, -2.5, 1.0, 2.0, 7.75, 2.0 ^ 49, 2.0 ^ 53, 2.0 ^ 63, 1 / 0, -1 / 0, 0 / 0,
  "", "a", "ab", "#", "name", "10", ("x"):rep(41), ("x"):rep(41), ("x"):rep(40) .. "y", math.type, function(...) return ... end,
  {}, {1, 2, 3}, {1, nil, 3, nil}, {name = 1}, {[2] = 2, [0.5] = 1, [true] = 2}, setmetatable({}, meta), setmetatable({5}, meta),
  setmetatable({}, {__index = class}), setmetatable({}, {__metatable = 1}), io.stdout)

local bodies = {
  "return -a, not a", "return ~a", "return #a", "return a[b]", "return a[2]", "return a.name", "return a:name(b)", "return a(b)",
  "local x, y = a(b) return x, y", "local t = {name = a} t[b] = a return t[b], t.name", "local t = {} t[b] = a return t[b], #t",
  "local t = watched t[a] = b t.name = b t[1] = a", "local t = {x = 1, a, b} return #t, t[1], t[2]",
  "local n, last = 0 for i = a, b do n, last = n + 1, i if n == 3 then break end end return n, last",
  "local n, last = 0 for i = 1, a, b do n, last = n + 1, i if n == 3 then break end end return n, last",
  "local n, last = 0 for i = a, math.maxinteger, b do n, last = n + 1, i if n == 3 then break end end return n, last",
  "local n = 0 for k, v in pairs(a) do n = n + 1 b = k end return n, b",
  "local n = 0 for k, v in ipairs(a) do n = n + 1 b = v if n == 9 then break end end return n, b",
  "local t = {a} table.insert(t, b) table.insert(t, a) return #t, t[2]",
  "local x <close> = a do local y <close> = b end return 1", "local x <close>, y = a, 2 local z <close> = watched return y, 3",
  "for i = 1, 3 do local x <close> = watched local y <close> = a if i == 2 then break end end",
  "local x <close> = a local function f(...) local y <close> = watched return ... end return f(f(1, 2))",
}
for op in ("+ - * / % // ^ & | ~ << >> .. == ~= < <= > >="):gmatch("%S+") do
  bodies[#bodies + 1] = "return a " .. op .. " b"
  bodies[#bodies + 1] = "if not (a " .. op .. " b) then return 1 end"
  for _, k in ipairs {"2", "0.5", "(1 << 60)"} do
    bodies[#bodies + 1] = "return a " .. op .. " " .. k
    bodies[#bodies + 1] = "return " .. k .. " " .. op .. " a"
  end
end
-- Runs whose instructions are fused, and pass their results on.
for _, body in ipairs {
  "local t = {x = a, y = 1} t.y = t.x + 1 t.x = t.y + t.x return t.x, t.y", "local t = {x = a} if t.x[2] then return t.x.name end return #t.x + 1",
  "local t = {x = a} t.x = t.x - 1.5 return 2.5 * t.x * t.x + a", "local t = {x = a} if t.x < 1 then return t.x:name() end",
  "local t = {1, false, 3} if t[a - 1] then t[a - 1] = false end t[a + 1] = t[2] return t[1], t[2], t[a + a]",
} do
  bodies[#bodies + 1] = body
end
-- The first turn of each loop specialises its arithmetic for floats, and the second gives that anything.
for op in ("+ - *"):gmatch("%S+") do
  for _, sum in ipairs {"x ? y", "x ? 2", "2.5 ? x", "x * 0.5 ? y", "y ? x * x", "x / 3 ? y ? 1"} do
    bodies[#bodies + 1] = ("local x, y, z = 0.5, 1.5 for _ = 1, 2 do z = %s x, y = a, b end return z"):format(sum:gsub("?", {["?"] = op}))
  end
end
-- The first operation of each of these has a wide result, which starts a run of unboxed integers.
for op in ("+ - * / % // & | ~ << >> == <"):gmatch("%S+") do
  bodies[#bodies + 1] = ("local w = 1 w = w << 62 local x, y = a + 0, b return w, x %s y, y %s ~w"):format(op, op)
  bodies[#bodies + 1] = ("local w = 3 w = w << 61 return w %s a, 5 %s w, w %s 5, w %s (1 << 60)"):format(op, op, op, op)
end
bodies[#bodies + 1] = "local t, w = {1, 2, 3}, 1 w = w << 62 t[1] = w + 1 t[a] = w ~ w t[w >> 61] = t[3] + w return t[1], t[2], t[3], t[a], w"
bodies[#bodies + 1] = "local w = 1 w = w << 62 local x, y = w, a[w >> 62] w = a[2] return x, y, w"
bodies[#bodies + 1] = "local w, n = 1 << 55, 0 for i = 1, 5, math.type(a) == 'integer' and a or 0.5 do w, n = w * 31 + i, w end return w, n"
bodies[#bodies + 1] = "local " .. ("_, "):rep(29) .. "w = 1 w = 1 local x, y, z = w << 62, w << 61, w + 1 a = x + a return a, x, y, z"
for name in ("type assert select getmetatable rawget pcall xpcall math.abs math.floor math.sqrt math.min math.max string.byte string.len string.char tostring next table.unpack"):gmatch("%S+") do
  bodies[#bodies + 1] = "return " .. name .. "(a)"
  bodies[#bodies + 1] = "local x, y = " .. name .. "(a, b) return x, y"
end
bodies[#bodies + 1] = "return string.byte('abcdefgh', a, b)"
bodies[#bodies + 1] = "return string.sub('abc', a, b), string.sub('abcdefgh', a), string.sub('', a, b)"
-- Tables of every small size, that grow and shrink.
for _, start in ipairs {"{}", "{a}", "{x = a}", "{a, 2, a}", "{1, a, a, 4, 5, a, a, a, x = 1}", "{[0.5] = a}", "{[0.5] = 1, 1, a}"} do
  for _, change in ipairs {
    "t[i] = i", "t[i * 3 / 1], t[-i / 1] = t[(i - 1) * 3 / 1] or i, t[i / 2]", "t[#t + 1] = a", "table.insert(t, i % 5 > 0 and i or a)", "t[i], t[i + 1] = 1, 2 table.remove(t)", "t[names[i % 12 + 1]] = a",
    "t = copy({t.x, [names[i % 7 + 1]] = 1}) t.y, t.z, t.w, t.v = i, a, i, a",
  } do
    bodies[#bodies + 1] = ([[local t, seen = %s, {}
      for i = 1, 40 do %s seen[i] = i %% 3 == 0 and #t or select("#", table.unpack(t)) end
      for k, v in function(_, k) return next(t, k) end do seen[#seen + 1] = tostring(k) .. type(v) end
      return table.concat(seen, " ")]]):format(start, change)
  end
end
bodies[#bodies + 1] = "return math.min(1, a, b), math.max(a, 0.0, b, -1)"
bodies[#bodies + 1] = "return string.sub(a, b, b), select(b, 1, 2, 3)"
for _, resume in ipairs {
  "local co = coroutine.wrap(body)",
  "local thread = coroutine.create(body) local function co(...) return coroutine.resume(thread, ...) end",
  "local thread = coroutine.create(body) local function co(...) local x, y, z = coroutine.resume(thread, ...) return z, y, x end",
} do
  for _, body in ipairs {
    "local x, y, z = coroutine.yield(...) coroutine.yield() coroutine.yield(z, y, x) return coroutine.yield(x)",
    "coroutine.yield(coroutine.yield(coroutine.yield(select('#', coroutine.yield()))))",
    "coroutine.yield(pcall(function(...) coroutine.yield(coroutine.yield(...)) error(a, 0) end, ...))",
    "for v in coroutine.wrap(function() for i = 1, 9 do coroutine.yield(i) end end) do coroutine.yield(v, coroutine.isyieldable()) end",
    "while true do coroutine.yield(table.unpack({a}, 1, 20 * select('#', coroutine.yield()))) end",
  } do
    bodies[#bodies + 1] = ("local function body(...) %s end %s return co(a), select('#', co(1, a, 3)), co(), co(a, 2), co(a)"):format(body, resume)
  end
end

local function same(x, y)
  if type(x) == "number" then return math.type(x) == math.type(y) and ("%q"):format(x) == ("%q"):format(y) end
  return rawequal(x, y)
end

local function outcome(f, a, b, hook)
  log = {}
  debug.sethook(hook, "r")
  local results = table.pack(pcall(f, a, b))
  debug.sethook()
  for _, call in ipairs(log) do table.move(call, 1, 4, results.n + 1, results) results.n = results.n + 4 end
  return results
end

local env = setmetatable({watched = setmetatable({}, meta), names = {}}, {__index = _G})
for i = 1, 12 do -- each line of shapes starts with a name in the source
  env.names[i] = "n" .. i
  load(("return {n%d = 1, n%d = 1, n%d = 1}"):format(i, i + 1, i + 2))()
end
function env.copy(from)
  local t = {}
  for k, v in pairs(from) do t[k] = v end
  return t
end
for _, body in ipairs(bodies) do
  local f = assert(load("local a, b = ... " .. body, "=body", "t", env))
  for i = 1, values.n do
    for j = 1, body:find("%f[%w]b%f[%W]") and values.n or 1 do
      local fast, slow = outcome(f, values[i], values[j]), outcome(f, values[i], values[j], math.type)
      for k = 1, math.max(fast.n, slow.n) do
        if fast.n ~= slow.n or not same(fast[k], slow[k]) then
          error(("%s, with values %d and %d: result %d is %s and %s"):format(body, i, j, k, tostring(fast[k]), tostring(slow[k])))
        end
      end
    end
  end
end
