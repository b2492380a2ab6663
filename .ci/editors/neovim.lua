-- Opens a spec in Neovim, sees its mistake, applies the fix, renames a field and formats.

local function await(what, is_done)
  assert(vim.wait(20000, is_done, 20), 'timed out waiting for ' .. what)
  print('ok: ' .. what .. '\n')
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

local path = vim.fn.tempname() .. ' é.sniff'
vim.fn.writefile({ '\239\187\191u8 count\r', '/* 𝄞 */ byte  data[cuont]\r' }, path)
vim.cmd.edit(vim.fn.fnameescape(path))

await('the mistake', function() return #vim.diagnostic.get(0) == 1 end)
local found = vim.diagnostic.get(0)[1]
assert(found.code == 'E101', found.code)
assert(vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1] == 'cuont')

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ apply = true })
await('its fix', function() return text():find('data[count]', 1, true) and #vim.diagnostic.get(0) == 0 end)

vim.api.nvim_win_set_cursor(0, { 1, 4 })
vim.lsp.buf.rename('size')
await('the new name', function() return text() == 'u8 size\n/* 𝄞 */ byte  data[size]' end)

vim.lsp.buf.format()
await('the layout', function() return text() == 'u8 size\n/* 𝄞 */ byte data[size]' end)

vim.lsp.inlay_hint.enable(true)
await('the hints', function() return #vim.lsp.inlay_hint.get({ bufnr = 0 }) == 3 end)
