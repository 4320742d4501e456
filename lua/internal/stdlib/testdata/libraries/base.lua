same(joined(select(-2, "a", "b", "c")), "b c")
same(joined(tonumber("0x7fffffffffffffff"), tonumber("zz", 36), tonumber("1e")), "9223372036854775807 1295 nil")
same(tostring(setmetatable({}, {__tostring = function() return long"ab" end})), long"ab")
same(select(2, pcall(error, long"x")), long"x")
assert(select(2, pcall(function() error(long"y") end)):find("^base.lua:5: y+$"))
same(select(2, xpcall(error, function(m) return m .. long"!" end, "a")), "a" .. long"!")

local pieces, i = {"return ", 4, "2, '", long"z", "', x"}, 0
local a, b, c = load(function() i = i + 1 return pieces[i] end, long"=", "t", {x = "own"})()
same(joined(a, #b, c), "42 300 own")
same(load(string.dump(function(n) return n + 1 end))(1), 2)
assert(select(2, load("x = = 1", "=bad")):find("^bad:1:"))

local seen = {}
local counted = setmetatable({}, {__index = function(_, n) return n < 3 and {n} or nil end})
for n, v in ipairs(counted) do seen[n] = v[1] end
for k in pairs(setmetatable({}, {__pairs = function() return next, {key = 1} end})) do seen[3] = k end
same(table.concat(seen), "12key")
same(rawget(rawset({}, long"k", 7), long"k"), 7)

print(1, long"p", setmetatable({}, {__tostring = function() return ("%5s"):format("t") end}))
warn("@on")
warn(long"w", 1)
setmetatable({}, {__gc = function() error("dropped") end})
collectgarbage()
