# Makes each statement that changes something, and has a line to itself, one that can be left out at
# run time. Its number is `base` plus its line, and is added to the file `list`.
/^mod tests?( |$)/ { in_tests = 1 }
{
    path = "\\*?[a-z_][a-z_0-9]*(\\.[a-z_0-9]+|\\[[^]]*\\])"
    changes = $0 ~ "^ +" path "+ = .*;$" || $0 ~ "^ +" path "* [-+|&^]= .*;$" || $0 ~ "^ +" path "+\\(.*\\);$"
    if (changes && begins_statement && !in_tests) {
        print "if !::planted::is(" base + NR ") {" $0 " }"
        print base + NR >>list
    } else {
        print
    }
    if ($0 !~ /^ *(\/\/.*)?$/) begins_statement = $0 ~ /[;{}] *(\/\/.*)?$/
}
