package io.jfabric.fabtests;

import picocli.AutoComplete;

/** Prints the script that makes a shell complete tests and options. */
final class CompletionCommand extends Subcommand implements Runnable {
    @Override
    public void run() {
        var line = line();
        line.getOut().append(AutoComplete.bash("fabtests", line.getParent())).flush();
    }
}
