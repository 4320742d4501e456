-- A POSIX rule may have daylight time, quoted names and minutes.
-- env: TZ=<+1030>-10:30<+11>-11,M10.1.0,M4.1.0
for _, time in ipairs{1700000000, 1720000000} do
  local date = os.date("*t", time)
  print(os.date("%F %R %Z %z", time), date.isdst, os.time(date) == time)
end
print(os.time{year = 2024, month = 1, day = 1}, os.time{year = 2024, month = 7, day = 1})
