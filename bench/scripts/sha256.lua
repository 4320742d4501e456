-- SHA-256 of 4 MB. Each word is doubled into a 64-bit lane, so that a shift rotates it.
local mask, K, H = 0xffffffff, {}, {}
local n = 1
while #K < 64 do
  n = n + 1
  local d = 2
  while n % d ~= 0 do d = d + 1 end
  if d == n then
    K[#K + 1] = math.floor(n ^ (1 / 3) % 1 * 2 ^ 32)
    if #H < 8 then H[#H + 1] = math.floor(math.sqrt(n) % 1 * 2 ^ 32) end
  end
end

local function compress(text, at)
  local W = {string.unpack(">I4I4I4I4I4I4I4I4I4I4I4I4I4I4I4I4", text, at)}
  for t = 17, 64 do
    local x, y = W[t - 15] * 0x100000001, W[t - 2] * 0x100000001
    W[t] = (W[t - 16] + (x >> 7 ~ x >> 18 ~ x >> 35) + W[t - 7] + (y >> 17 ~ y >> 19 ~ y >> 42)) & mask
  end
  local a, b, c, d, e, f, g, h = table.unpack(H)
  for t = 1, 64 do
    local x, y = a * 0x100000001, e * 0x100000001
    local first = h + (y >> 6 ~ y >> 11 ~ y >> 25) + (e & f ~ ~e & g) + K[t] + W[t]
    local second = (x >> 2 ~ x >> 13 ~ x >> 22) + (a & b ~ a & c ~ b & c)
    a, b, c, d, e, f, g, h = (first + second) & mask, a, b, c, (d + first) & mask, e, f, g
  end
  for i, v in ipairs {a, b, c, d, e, f, g, h} do H[i] = (H[i] + v) & mask end
end

local text = ("abcdefghij"):rep(400000)
text = text .. "\x80" .. ("\0"):rep((55 - #text) % 64) .. string.pack(">I8", 8 * #text)
for at = 1, #text, 64 do compress(text, at) end
print(("%08x"):rep(8):format(table.unpack(H)))
