package io.jfabric.fabtests.control;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Another process that runs fabtests as this JVM does. */
public final class Twin {
    private static final String MAIN_CLASS = "io.jfabric.fabtests.Fabtests";

    private Twin() {}

    /** Returns the command line up to fabtests' own arguments.  */
    public static List<String> command() {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());

        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        Module module = Twin.class.getModule();
        command.addAll(
                module.isNamed()
                        ? List.of("--module", module.getName() + "/" + MAIN_CLASS)
                        : List.of("--class-path", System.getProperty("java.class.path"), MAIN_CLASS));
        return command;
    }
}
