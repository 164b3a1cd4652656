package io.jfabric.fabtests.doctor;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What one check has found.
 *
 * @param remedy what to do about it, or {@code null} if all is well
 */
public record Finding(
        String check,
        Status status,
        String detail,
        @Nullable String remedy) {
    /** How much a finding matters. */
    public enum Status {
        OK,
        /** Something is absent that only some programs need. */
        NOTE,
        /** jfabric works, but more slowly or at a smaller scale than it could. */
        WARNING,
        /** Something that should work does not. */
        FAILED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    static Finding ok(String check, String detail) {
        return new Finding(check, Status.OK, detail, null);
    }

    /** Splits one of the library's messages, which give the remedy, if they know one, after a semicolon. */
    static Finding ofMessage(String check, Status status, @Nullable String message, String usualRemedy) {
        String text = String.valueOf(message)
                .replaceAll("no provider matches: |(; )?[\\w-]+: the provider asked for is '[^']*'(; )?", "");
        int split = text.lastIndexOf("; ");
        String remedy = text.matches(".*FI_\\w+ is '.*") ? "correct that setting, or unset it" : usualRemedy;
        return split < 0
                ? new Finding(check, status, text, remedy)
                : new Finding(check, status, text.substring(0, split), text.substring(split + 2));
    }
}
