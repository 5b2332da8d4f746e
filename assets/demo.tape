# The README's recording. Run assets/record.sh, which builds reentry first.
Output assets/demo.gif
Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 16
Set Width 1000
Set Height 600
Set Padding 12
Set Framerate 12
Set Theme { "background": "#1c1c1c", "foreground": "#e4e4e4" }

Hide
Type "reentry --theme dark replay"
Enter
Wait+Screen /Predict/
Show
Sleep 4s
Type "2"
Sleep 4s

# Rewind, and step through the three runs.
Space
Sleep 3s
Space 2
Sleep 3s
Right@300ms 11
Sleep 2s

# The same workflow, collected.
Hide
Escape
Sleep 300ms
Down 3
Enter
Wait+Screen /garbage/
Space 3
Wait+Screen /Now in Go/
Show
Sleep 4s
Type "3"
Sleep 4s
Space
Sleep 4s
Type "m"
Sleep 5s
