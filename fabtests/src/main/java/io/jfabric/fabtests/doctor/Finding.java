package io.jfabric.fabtests.doctor;

import io.jfabric.FabricException;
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

    static Finding of(String check, Status status, String subject, FabricException failure, String usualRemedy) {
        return new Finding(
                check, status, subject + failure.reason(), failure.remedy().orElse(usualRemedy));
    }
}
