package io.jfabric.fabtests;

import com.google.gson.JsonObject;
import io.jfabric.fabtests.doctor.Doctor;
import io.jfabric.fabtests.doctor.Finding;
import io.jfabric.fabtests.doctor.Finding.Status;
import io.jfabric.fabtests.doctor.KernelCopy;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Prints the doctor's findings, and fails only if something that should work does not. */
final class DoctorCommand extends Subcommand implements Callable<Integer> {
    enum Output {
        TABLE,
        JSON
    }

    @Option(names = "--format", paramLabel = "FORMAT", description = "table (the default), or json: one object a line.")
    Output format = Output.TABLE;

    @Option(names = KernelCopy.OPTION, hidden = true)
    @Nullable
    Long parentAddress;

    private int failures;

    @Override
    public Integer call() {
        if (parentAddress != null) {
            return KernelCopy.readParent(parentAddress);
        }
        Doctor.examine(this::print);
        return failures == 0 ? 0 : 1;
    }

    private void print(Finding finding) {
        PrintWriter out = line().getOut();
        failures += finding.status() == Status.FAILED ? 1 : 0;
        if (format == Output.JSON) {
            JsonObject object = new JsonObject();
            object.addProperty("check", finding.check());
            object.addProperty("status", finding.status().toString());
            object.addProperty("detail", finding.detail());
            object.addProperty("remedy", finding.remedy());
            out.println(object);
        } else {
            out.printf("%-8s %-14s %s%n", finding.status(), finding.check(), finding.detail());
            if (finding.remedy() != null) {
                out.printf("%-23s remedy: %s%n", "", finding.remedy());
            }
        }
        out.flush();
    }
}
