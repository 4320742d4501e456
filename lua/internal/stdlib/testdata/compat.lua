same(joined(10 / 2, 2 ^ 53, 1 / 3, 1e100), "5 9007199254740992 0.3333333333333333 1e+100")
same(("%d|%s"):format(3.7, 4.0) .. 6 / 2, "3|43")
same(joined(unpack{1, 2}), "1 2")
same(loadstring("return 1 // 1")(), 1)
same(joined(table.getn{1, 2}, table.maxn{1, [7.5] = 1, x = 1}), "2 7.5")
same(joined(math.pow(2, 3), math.mod(-5, 3), math.log10(1000), math.ldexp(1, 4), math.frexp(8)), "8 1 3 16 0.5 4")
same(("a"):gsub("a", "%.%0%"), "%.a%")
same(joined(table.remove({1}, 5), tonumber(10, 16)), "nil 10")
same(type(getmetatable(newproxy(true))), "table")

local function first() return x end
local function second() return x end
x = "global"
same(setfenv(first, {x = long"own"}), first)
same(joined(first(), second(), getfenv(first).x), joined(long"own", "global", long"own"))
same((function() setfenv(1, {x = "level"}) return x end)(), "level")
local function plain() end
local environment = {}
same(getfenv(plain), _G)
same(getfenv(setfenv(plain, environment)), environment)
fails("cannot change environment", setfenv, print, {})

package.preload["outer.inner"] = loadstring"module(..., package.seeall) function name() return tostring(_NAME) end"
same(require"outer.inner".name(), "outer.inner")
same(joined(outer.inner._PACKAGE, name), "outer. nil")

same(joined(5 % 0 ~= 5 % 0, math.max("10", 9), tonumber("1.5", 10), coroutine.running()), "true 10 1.5 nil")
same(("%v|%t|%04b|%03s"):format(1.5, true, 5, long"a"), "1.5|true|0101|" .. long"a")
same(joined(("a b"):gsub("%w*", "x")), "xx xx 4")
same(joined(table.concat({1, 2}, ",", 1, 5), table.remove({1, 2}, -1)), "1,2 2")
local ordered = {__lt = function(a, b) return a[1] < b[1] end}
local one, two = setmetatable({1}, ordered), setmetatable({2}, ordered)
same(joined(one <= two, two <= one), "true false")
local ties = {long"b", long"a", long"b", long"a", long"a"}
table.sort(ties, function(a, b) return a .. "" <= b end)
same(table.concat(ties), long"a":rep(3) .. long"b":rep(2))
setfenv(0, {x = "loaded"})
same(loadstring"return x"(), "loaded")

local function packed(first, ...) return first, arg end
local _, rest = packed(1, long"a", nil, {})
same(joined(rest.n, rest[1], rest[2], type(rest[3])), joined(3, long"a", nil, "table"))
same(("%q|%x"):format(long"a" .. "\0\n\255", "\1é"), '"' .. long"a" .. [[\000\n\255"|01c3a9]])
same((long"é" .. "\255"):upper(), long"É" .. "\255")
same(joined(0xffffffffffffffff > 0, tonumber("0x10000000000000000"), tonumber("-" .. ("z"):rep(13), 36) < -2 ^ 64), "true 1.8446744073709552e+19 true")

-- A zero has the sign that gopher-lua and Lua 5.1 agree on.
for _, zero in ipairs {0, 0} do
  same(joined(1 / -0, 1 / -zero, 1 / -"0", 1 / (0 * -1), 1 / math.ceil(-0.5), 1 / math.floor(-zero), 1 / math.fmod(zero - 2, 2)), ("-Inf "):rep(6) .. "-Inf")
  same(joined(1 / - -zero, 1 / (0 - zero), 1 / math.fmod(2, -2), -zero, ({[0] = "found"})[-zero]), "+Inf +Inf +Inf 0 found")
end
