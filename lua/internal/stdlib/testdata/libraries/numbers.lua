same(math.abs(math.mininteger + 1), math.maxinteger)
same(math.floor(2 ^ 62), 1 << 62)
same(math.fmod(math.maxinteger, 1 << 62), (1 << 62) - 1)
same(math.max(1, math.maxinteger, 2.5), math.maxinteger)
same(joined(math.modf(-2 ^ 60), math.tointeger(2 ^ 60)), "-1152921504606846976 1152921504606846976")
same(joined(math.randomseed(math.maxinteger, math.mininteger)), "9223372036854775807 -9223372036854775808")
local first = math.random(0)
math.randomseed(math.maxinteger, math.mininteger)
same(math.random(0), first)

same(os.date("!" .. long"%Y-", 0), ("1970-"):rep(100))
local date = {year = 2000, month = 14, day = 1}
same(os.date("*t", os.time(date)).yday, 32)
same(joined(date.year, date.month, date.hour), "2001 2 12")
