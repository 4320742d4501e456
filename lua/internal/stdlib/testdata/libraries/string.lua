same(long"ab":upper():reverse():lower():sub(2, 5), "abab")
same(string.rep(12, 3, 4.5), "124.5124.512")
same(("x"):rep(40000, "yz"):sub(-4), "xyzx")
same(string.char(long"abc":byte(1, -1)), long"abc")
same("0x7fffffffffffff00" + "1", 0x7fffffffffffff01)
same("a" + setmetatable({}, {__add = function(a) return a .. "!" end}), "a!")

same(joined(string.find(12345, 34)), "3 4")
same(select("#", long"abcdefghij":match(("(..)"):rep(32))), 32)
local words = {}
for word, at in (long"ab" .. " " .. long"cd"):gmatch("(%a+)()") do words[#words + 1] = #word .. ":" .. at end
same(table.concat(words, " "), "300:301 300:602")
same(long"ab":gsub("(a)(b)", "%2%1"), long"ba")
same(long"ab":gsub("()b", "%1", 2):sub(1, 6), "a2a4ab")
same(("abc"):gsub("%a", function(c) return c ~= "b" and long(c):gsub(c .. "+", string.upper) end), long"A" .. "b" .. long"C")
same(("ab"):gsub(".", setmetatable({}, {__index = function(_, c) return long(c) end})), long"a" .. long"b")

local nested = setmetatable({}, {__tostring = function() return ("%03d"):format(7) end})
same(("%s|%-5s|%5.1f|%x|%c|%%"):format(long"s", nested, 2.25, -1, 65), long"s" .. "|007  |  2.2|ffffffffffffffff|A|%")
same(load("return " .. ("%q"):format(long"\0\n1\""))(), long"\0\n1\"")
assert(("%p"):format(long"p"):find("^0x%x+$"))

local packed = string.pack("<j s2 z c400 d", math.mininteger, long"a", 12, "c", 0.5)
local wide, counted, ended, fixed, float = string.unpack("<j s2 z c400 d", packed)
same(joined(wide, #counted, ended, #fixed, float), "-9223372036854775808 300 12 400 0.5")

same(utf8.len(utf8.char(utf8.codepoint(long"é€", 1, -1))), 120)
local last
for at, code in utf8.codes(long"é€") do last = at .. " " .. code end
same(last, utf8.offset(long"é€", -1) .. " 8364")

do -- Patterns of more items than are compiled at once, with choices and captures on both sides of that.
  local many = ("ab?"):rep(40)
  same(joined(("a"):rep(45):match("^(a*)" .. many .. "()$")), "aaaaa 46")
  same(joined(("x" .. ("a"):rep(40) .. "x"):find("(.)" .. many .. "%1")), "1 42 x")
  same(("a"):rep(39):find(many .. "["), nil)
  fails("missing ']'", string.find, ("a"):rep(40), many .. "[")
end
