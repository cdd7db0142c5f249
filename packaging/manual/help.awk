# Reads the help of the program $LAMBERT, then copies a template. For each line "@PART@" it calls
# write(PART), which a second script defines. That script finds:
#   commands; and for each c, command[c], operands[c], summary[c] and flags[c]
#   for each of those f, flag[c, f], value[c, f] (empty for a switch) and flag_help[c, f]
#   keys; and for each k, section[k], key[k] and key_help[k]
#   version

BEGIN {
    TERM_COLUMNS = 28 # as in app/command.c
    read_commands()
    read_keys()
    "\"$LAMBERT\" --version" | getline
    version = $2
    if (!commands || !keys)
        exit 1
}

/^@[A-Z]+@$/ { write(substr($0, 2, length($0) - 2)); next }
{ print }

# Fills term, text and heading from the two columns of a page, and returns the number of rows.
function read_page(topic,    run, line, rows, title, width) {
    run = "\"$LAMBERT\" help " topic
    while ((run | getline line) > 0) {
        if (line ~ /^\[.*\]$/) {
            title = substr(line, 2, length(line) - 2)
        } else if (line ~ /^  [^ ]/) {
            width = substr(line, TERM_COLUMNS - 1, 2) == "  " ? TERM_COLUMNS : length(line)
            term[++rows] = trim(substr(line, 1, width))
            text[rows] = substr(line, width + 1)
            heading[rows] = title
        } else if (line ~ /^   /) {
            text[rows] = trim(text[rows] " " trim(line))
        }
    }
    close(run)
    return rows
}

function read_commands(    rows, i, c, f) {
    rows = read_page("")
    for (i = 1; i <= rows && first_word(term[i]) != "help"; i++) {
        command[++commands] = first_word(term[i])
        operands[commands] = other_words(term[i])
        summary[commands] = text[i]
    }
    for (c = 1; c <= commands; c++) {
        flags[c] = read_page(command[c])
        for (f = 1; f <= flags[c]; f++) {
            flag[c, f] = first_word(term[f])
            value[c, f] = other_words(term[f])
            flag_help[c, f] = text[f]
        }
    }
}

function read_keys(    k) {
    keys = read_page("keys")
    for (k = 1; k <= keys; k++) {
        section[k] = heading[k]
        key[k] = term[k]
        key_help[k] = text[k]
    }
}

# What a shell may offer for a flag's value, with spaces between; files and folders apart.
function choices(hint,    k, all) {
    if (hint == "DEVICE")
        return "cpu gpu"
    if (hint ~ /^SECTION/)
        for (k = 1; k <= keys; k++)
            all = all " " section[k] "." key[k] "="
    return hint ~ /[|]/ ? replace(hint, "|", " ") : trim(all)
}

function command_names(    c, all) {
    for (c = 1; c <= commands; c++)
        all = all " " command[c]
    return trim(all)
}

function trim(s) { sub(/^ +/, "", s); sub(/ +$/, "", s); return s }
function first_word(s) { sub(/ .*/, "", s); return s }
function other_words(s) { sub(/^[^ ]* ?/, "", s); return s }
function first_sentence(s) { sub(/\.( [A-Z].*)?$/, "", s); return s }
function quoted(s) { return "'" replace(s, "'", "'\\''") "'" }

# Unlike gsub, this takes both texts as they are, in every awk.
function replace(s, old, new,    at, done) {
    while ((at = index(s, old)) > 0) {
        done = done substr(s, 1, at - 1) new
        s = substr(s, at + length(old))
    }
    return done s
}
