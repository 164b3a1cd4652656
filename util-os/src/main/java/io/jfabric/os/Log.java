package io.jfabric.os;

import java.io.FileInputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * A {@link System.Logger} that is safe to use when the process has run out of descriptors.
 *
 * <p>The JDK's logging reads files on first use, and a class that fails to initialise stays unusable, for the host
 * program too. So a message goes straight to standard error while no file can be opened. Nothing is loaded until there
 * is something to say.
 *
 * @param name the logger's name
 */
public record Log(String name) {
    /** Logs a message. */
    public void log(Level level, String message) {
        log(level, message, null);
    }

    /** Logs a message and its cause. */
    public void log(Level level, String message, @Nullable Throwable cause) {
        if (canOpenFiles()) {
            System.getLogger(name).log(level, message, cause);
        } else if (level.getSeverity() >= Level.INFO.getSeverity()) {
            System.err.println(name + " " + level + ": " + message + (cause == null ? "" : ": " + cause));
        }
    }

    private static boolean canOpenFiles() {
        try (var _ = new FileInputStream("/dev/null")) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
