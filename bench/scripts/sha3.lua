-- SHA3-256 of 500 kB. Its 64-bit lanes stay in tables and are rotated by a function, where each needs a box.
local function rotate(v, n) return v << n | v >> (64 - n) end

local constants, turns, places, bits = {}, {0}, {1}, 1
for round = 1, 24 do
  constants[round] = 0
  for j = 0, 6 do
    constants[round] = constants[round] | (bits & 1) << ((1 << j) - 1)
    bits = (bits << 1 ~ (bits >> 7) * 0x71) & 0xff
  end
end
for i = 2, 25 do turns[i], places[i] = 0, 0 end
local column, row = 1, 0
for t = 1, 24 do
  local from = 1 + column + 5 * row
  column, row = row, (2 * column + 3 * row) % 5
  turns[from], places[from] = t * (t + 1) // 2 % 64, 1 + column + 5 * row
end

local A, B, C = {}, {}, {}
for i = 1, 25 do A[i], B[i] = 0, 0 end

local function permute()
  for round = 1, 24 do
    for x = 1, 5 do C[x] = A[x] ~ A[x + 5] ~ A[x + 10] ~ A[x + 15] ~ A[x + 20] end
    for x = 1, 5 do
      local d = C[(x + 3) % 5 + 1] ~ rotate(C[x % 5 + 1], 1)
      for i = x, 25, 5 do B[places[i]] = rotate(A[i] ~ d, turns[i]) end
    end
    for y = 0, 20, 5 do
      for x = 1, 5 do A[y + x] = B[y + x] ~ ~B[y + x % 5 + 1] & B[y + (x + 1) % 5 + 1] end
    end
    A[1] = A[1] ~ constants[round]
  end
end

local text = ("abcdefghij"):rep(50000)
text = text .. "\x06" .. ("\0"):rep(-(#text + 2) % 136) .. "\x80"
for at = 1, #text, 136 do
  for i = 1, 17 do A[i] = A[i] ~ string.unpack("<i8", text, at + 8 * (i - 1)) end
  permute()
end
print(("%02x"):rep(32):format(string.pack("<i8i8i8i8", table.unpack(A, 1, 4)):byte(1, -1)))
