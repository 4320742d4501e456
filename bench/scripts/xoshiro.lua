-- xoshiro256, whose four lanes each need all 64 bits.
local a, b, c, d = 0x243F6A8885A308D3, 0x13198A2E03707344, 0xA4093822299F31D0, 0x082EFA98EC4E6C89
for _ = 1, 10000000 do
  local t = b << 17
  c = c ~ a
  d = d ~ b
  b = b ~ c
  a = a ~ d
  c = c ~ t
  d = d << 45 | d >> 19
end
print(("%016x"):format(a))
